apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: grows
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources:
    requests:
      storage: 1Ti
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: respelled
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources:
    requests:
      storage: 10240Mi
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shrinks
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: standard
  resources:
    requests:
      storage: 10G
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: stuck
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: legacy
  resources:
    requests:
      storage: 20Gi
