apiVersion: v1
kind: Service
metadata:
  name: whyreplace
spec:
  selector:
    app.kubernetes.io/name: whyreplace
  ports:
    - name: http
      port: 80
      targetPort: http
