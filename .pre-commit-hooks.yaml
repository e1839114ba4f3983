# The repository's root package is the library, which pre-commit's Rust support cannot install a
# binary from, so these hooks use the kcel on PATH. See docs/cli.md.
- id: kcel-validate
  name: kcel validate
  description: Check Kubernetes objects against CRDs, rule sets and policies
  entry: kcel validate
  language: system
  files: \.(ya?ml|jsonl?)$
  # One process uses every core, and sees the CRDs among all of the files.
  require_serial: true
- id: kcel-lint
  name: kcel lint
  description: Check that the API server would accept CRDs and policies
  entry: kcel lint
  language: system
  files: \.(ya?ml|json)$
  require_serial: true
