# The projected volume sources that hold certificates.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-certificates}
spec:
  definitions:
    trustBundle:
      inputs: {}
      rules:
      - rule: '!has(self.name) || !has(self.signerName)'
        valueExpression: self
        message: only one of name and signerName may be used
      - {rule: has(self.name) || has(self.signerName), reason: Required, message: either name or signerName must be specified}
      fields:
        path: {use: pod-volumes/file}
      groups:
      - when: has(self.name) && !has(self.signerName)
        fields:
          name:
            rules:
            - {rule: self != '', reason: Required, message: must be a valid object name}
            - messageExpression: |
                format.dns1123Subdomain().validate(self.substring(self.lastIndexOf(':') + 1)).orValue([]).map(fault,
                  'not a valid clustertrustbundlename: ' + fault)
          labelSelector:
            rules:
            - {valueExpression: self, message: labelSelector must be unset if name is specified}
      - when: has(self.signerName) && !has(self.name)
        fields:
          labelSelector: {use: meta/labelSelector}
          signerName:
            use: certificate-signing-request/signerName
            rules:
            - {rule: self != '', reason: Required, message: must be a valid signer name}

    certificate:
      inputs: {}
      variables:
        domain: self.?signerName.orValue('').split('/')[0]
      rules:
      - rule: has(self.credentialBundlePath) || has(self.keyPath) || has(self.certificateChainPath)
        reason: Required
        message: specify at least one of credentialBundlePath, keyPath, and certificateChainPath
      - rule: has(self.keyType)
        fieldPath: .keyType
        reason: NotSupported
        valueExpression: "''"
        message: 'supported values: "RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"'
      fields:
        signerName: {required: true, use: certificate-signing-request/signerName}
        credentialBundlePath, keyPath, certificateChainPath: {when: self != '', use: pod-volumes/file}
        keyType:
          groups:
          - {featureGate: '!PodCertificateMLDSA', enum: [RSA3072, RSA4096, ECDSAP256, ECDSAP384, ECDSAP521, ED25519]}
          - {featureGate: PodCertificateMLDSA, enum: [RSA3072, RSA4096, ECDSAP256, ECDSAP384, ECDSAP521, ED25519, MLDSA44, MLDSA65, MLDSA87]}
        maxExpirationSeconds:
          variables:
            most: "('.' + variables.domain).endsWith('.kubernetes.io') ? 86400 : 7862400"
          rules:
          - {rule: self >= 3600, message: 'if provided, maxExpirationSeconds must be >= 3600'}
          - {rule: self <= variables.most, messageExpression: "'if provided, maxExpirationSeconds must be <= %d'.format([variables.most])"}
        userAnnotations[*]:
          key: key
          reportAs: ^
          rules:
          - {rule: variables.key.contains('/'), valueExpression: variables.key, message: must be a domain-prefixed key (such as "acme.io/foo")}
          - {messageExpression: format.qualifiedName().validate(variables.key.lowerAscii()), valueExpression: variables.key}
