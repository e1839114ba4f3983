# IP addresses and CIDRs. A field from before 1.33 takes leading zeros, IPv4 inside IPv6 and host
# bits, with a warning, until StrictIPCIDRValidation is on. A newer one has `format: strictIP` or `strictCIDR`.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: ip}
spec:
  definitions:
    address:
      description: What is `kept` was stored, and may stay as it is.
      inputs: {kept: []}
      format: legacyIP
      groups:
      - featureGate: StrictIPCIDRValidation
        when: '!(self in variables.kept) && ip.lenient(self).hasValue()'
        rules:
        - messageExpression: format.strictIP().validate(self).orValue([]).filter(fault, !fault.contains('canonical'))

    range:
      inputs: {}
      format: legacyCIDR
      use: cidrWarnings
      groups:
      - {featureGate: StrictIPCIDRValidation, use: {unambiguous: {text: self}}}

    unambiguous:
      inputs: {text: null}
      when: cidr.lenient(variables.text).hasValue()
      rules:
      - messageExpression: format.strictCIDR().validate(variables.text).orValue([]).filter(fault, !fault.contains('canonical'))
        valueExpression: variables.text

    formerAddressWarnings:
      description: Only a Service gave these.
      inputs: {}
      until: '1.32'
      rules:
      - severity: Warning
        messageExpression: |
          self.matches(r'^[\d.]+$') && ip.lenient(self).hasValue() && !isIP(self) ?
            'IP address was accepted, but will be invalid in a future Kubernetes release: ParseAddr("%s"): IPv4 field has octet with leading zero'.format([self]) :
          isIP(self) && !ip.isCanonical(self) ?
            'IPv6 address "%s" is not in RFC 5952 canonical format ("%s"), which may cause controller apply-loops'.format([self, string(ip(self))]) : ''

    formerCIDRWarnings:
      inputs: {}
      until: '1.32'
      when: isCIDR(self) && self.contains(':') && string(cidr(self)) != self
      rules:
      - severity: Warning
        messageExpression: |
          'IPv6 prefix "%s" is not in RFC 5952 canonical format ("%s"), which may cause controller apply-loops'.format([self, string(cidr(self))])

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
