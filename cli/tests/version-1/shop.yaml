# Files like this one are out in the world, so it must keep working as it is. Never change it.
apiVersion: example.com/v1
kind: Shop
metadata: {name: corner}
spec: {owner: jo}
