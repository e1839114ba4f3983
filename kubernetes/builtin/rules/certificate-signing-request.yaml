apiVersion: kcel/v1
kind: RuleSet
metadata: {name: certificate-signing-request}
spec:
  targets:
  - {group: certificates.k8s.io, kind: CertificateSigningRequest}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  groups:
  # A change to the spec is ignored.
  - during: [update]
    set:
      spec: oldSelf.spec
  - during: [create]
    fields:
      spec:
        rules:
        - messageExpression: x509.validateRequest(base64.decode(self.?request.orValue('')))
          fieldPath: .request
          valueExpression: dyn(self).?request.orValue(null)
        fields:
          expirationSeconds:
            rules:
            - {rule: self >= 600, message: may not specify a duration less than 600 seconds (10 minutes)}
          signerName:
            required: true
            use: signerName
            rules:
            - {rule: self != 'kubernetes.io/legacy-unknown', message: the legacy signerName is not allowed via this API version}
          usages: {required: true, unique: true}
          usages[*]:
            enum: [any, cert sign, client auth, code signing, content commitment, crl sign, data encipherment, decipher only,
                   digital signature, email protection, encipher only, ipsec end system, ipsec tunnel, ipsec user, key agreement,
                   key encipherment, microsoft sgc, netscape sgc, ocsp signing, s/mime, server auth, signing, timestamping]

  definitions:
    signerName:
      variables:
        parts: self.split('/')
      rules:
      - {rule: size(variables.parts) == 2, message: must be a fully qualified domain and path of the form 'example.com/signer-name'}
      groups:
      - when: size(variables.parts) == 2
        maxLength: 571
        rules:
        - {rule: 'size(bytes(variables.parts[0])) <= 253', reason: TooLong, message: may not be more than 253 bytes}
        - rule: variables.parts[0].contains('.')
          valueExpression: variables.parts[0]
          message: should be a domain with at least two segments separated by dots
        # Of the domain and of the path, the first label that has a fault.
        - forEach: '[0, 1]'
          valueExpression: variables.parts[item]
          messageExpression: |
            variables.parts[item].split('.').map(label,
              (item == 0 ? format.dns1123Label() : format.dns1123Subdomain()).validate(label).orValue([]).map(fault,
                'validating label %s: %s'.format([strings.quote(label), fault]))
            ).filter(faults, faults != [])[?0]
