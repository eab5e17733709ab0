# One process handles all files: pathfix is parallel itself, and searches the project once.
- id: pathfix
  name: pathfix
  description: Make pathfix's safe fixes, and report what remains.
  entry: pathfix --fix --force-exclude
  language: python
  types_or: [python, pyi, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: pathfix-check
  name: pathfix-check
  description: Report pathfix's findings without changing files.
  entry: pathfix --check --force-exclude
  language: python
  types_or: [python, pyi, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: pathfix-installed
  name: pathfix
  description: Like `pathfix`, but with the pathfix that is on the path, so nothing is compiled.
  entry: pathfix --fix --force-exclude
  language: system
  types_or: [python, pyi, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
