apiVersion: v1
kind: PersistentVolume
metadata:
  name: scratch
  labels: {team: data}
spec:
  capacity:
    storage: 0Gi
  accessModes: [ReadWriteOnce]
  local:
    path: /mnt/../etc
