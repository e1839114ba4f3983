{
 "apiVersion": "apiextensions.k8s.io/v1",
 "kind": "CustomResourceDefinition",
 "metadata": {
  "name": "ws.k99.example.com"
 },
 "spec": {
  "group": "k99.example.com",
  "names": {
   "kind": "W",
   "plural": "ws"
  },
  "scope": "Namespaced",
  "versions": [
   {
    "name": "v1",
    "served": true,
    "storage": true,
    "schema": {
     "openAPIV3Schema": {
      "type": "object",
      "properties": {
       "spec": {
        "type": "object",
        "x-kubernetes-validations": [
         {
          "rule": "google.protobuf.Duration{seconds: self.n} < duration('1m')"
         },
         {
          "rule": "google.protobuf.Int32Value{value: self.n} > 0"
         },
         {
          "rule": "!has(self.l) || google.protobuf.ListValue{values: self.l}[0] == 1.0"
         },
         {
          "rule": "!has(self.m) || google.protobuf.Struct{fields: self.m}.a == 1.0"
         }
        ],
        "properties": {
         "n": {
          "type": "integer"
         },
         "s": {
          "type": "string",
          "maxLength": 10
         },
         "l": {
          "type": "array",
          "maxItems": 5,
          "items": {
           "type": "integer"
          }
         },
         "m": {
          "type": "object",
          "maxProperties": 5,
          "additionalProperties": {
           "type": "integer"
          }
         },
         "o": {
          "type": "object",
          "properties": {
           "a-b": {
            "type": "integer"
           },
           "c": {
            "type": "integer"
           }
          }
         }
        }
       }
      }
     }
    }
   }
  ]
 }
}
