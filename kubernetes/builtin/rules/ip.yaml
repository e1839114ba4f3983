# IP addresses and CIDRs. A field from before 1.33 takes leading zeros, IPv4 inside IPv6 and host
# bits, with a warning. A newer one has `format: strictIP` or `strictCIDR`.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: ip}
spec:
  definitions:
    legacyAddress:
      inputs: {}
      format: legacyIP
      use: addressWarnings

    legacyCIDR:
      inputs: {}
      format: legacyCIDR
      use: cidrWarnings

    addressWarnings:
      inputs: {}
      since: '1.33'
      rules:
      - {severity: Warning, messageExpression: ip.warnings(self)}

    cidrWarnings:
      inputs: {}
      since: '1.33'
      rules:
      - {severity: Warning, messageExpression: cidr.warnings(self)}

    reachable:
      description: An address that means the same on every node. One that does not parse passes.
      inputs: {}
      rules:
      - messageExpression: |
          ip.lenient(self).optMap(address,
            address.isUnspecified() ? 'may not be unspecified (' + self + ')' :
            address.isLoopback() ? 'may not be in the loopback range (127.0.0.0/8, ::1/128)' :
            address.isLinkLocalUnicast() ? 'may not be in the link-local range (169.254.0.0/16, fe80::/10)' :
            address.isLinkLocalMulticast() ? 'may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)' : '')
