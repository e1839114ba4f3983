# A Pod's host names and name servers.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-dns}
spec:
  definitions:
    dns:
      fields:
        hostname, subdomain: {when: variables.checksHostname, format: dns1123Label}
        hostAliases[*].ip: {use: ip/address}
        hostAliases[*].hostnames[*]: {format: dns1123Subdomain}
        dnsPolicy: {default: ClusterFirst, enum: [ClusterFirstWithHostNet, ClusterFirst, Default, None]}
        dnsConfig: {use: config}
      groups:
      - when: self.dnsPolicy == 'None'
        fields:
          dnsConfig: {required: must provide `dnsConfig` when `dnsPolicy` is None}
          dnsConfig.nameservers: {required: must provide at least one DNS nameserver when `dnsPolicy` is None}

    override:
      maxLength: 64
      format: dns1123Subdomain
      rules:
      - rule: '!variables.spec.?setHostnameAsFQDN.orValue(false)'
        reason: Forbidden
        message: may not be specified when setHostnameAsFQDN is true
      - {rule: '!has(variables.spec.hostNetwork)', reason: Forbidden, message: may not be specified when hostNetwork is true}

    config:
      when: variables.spec.dnsPolicy != 'None' || has(self.nameservers)
      fields:
        nameservers:
          rules:
          - {rule: size(self) <= 3, valueExpression: self, message: must not have more than 3 nameservers}
        nameservers[*]: {use: ip/address}
        searches: {use: searches}
        options[*]:
          rules:
          - {rule: has(self.name), reason: Required, message: must not be empty}

    searches:
      rules:
      - {rule: size(self) <= 32, valueExpression: self, message: must not have more than 32 search paths}
      - rule: size(bytes(self.join(' '))) <= 2048
        valueExpression: self
        message: must not have more than 2048 characters (including spaces) in the search list
      fields:
        '[*]':
          variables:
            domain: "self.endsWith('.') ? self.substring(0, size(self) - 1) : self"
          groups:
          - featureGate: '!RelaxedDNSSearchValidation'
            ratchet: true
            rules:
            - {messageExpression: format.dns1123Subdomain().validate(variables.domain), valueExpression: variables.domain}
          - featureGate: RelaxedDNSSearchValidation
            when: self != '.'
            rules:
            - messageExpression: format.dns1123SubdomainWithUnderscore().validate(variables.domain)
              valueExpression: variables.domain
