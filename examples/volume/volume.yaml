apiVersion: v1
kind: PersistentVolume
metadata:
  name: archive
spec:
  capacity:
    storage: 20Ti
  accessModes: [ReadWriteMany]
  nfs:
    server: files.example.com
    path: /exports/archive
