# Only /webhook is public. Let your controller accept bodies of 25 MB.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: whyreplace
spec:
  tls:
    - hosts: [whyreplace.example.com]
      secretName: whyreplace-tls
  rules:
    - host: whyreplace.example.com
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: whyreplace
                port:
                  name: http
