apiVersion: v1
kind: Service
metadata:
  name: kcel
  namespace: kcel-system
  labels:
    app.kubernetes.io/name: kcel
spec:
  selector:
    app.kubernetes.io/name: kcel
  ports:
    - name: https
      port: 443
      targetPort: https
