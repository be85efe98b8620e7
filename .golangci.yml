version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - nilerr
    - unconvert
    - usestdlibvars
  settings:
    # Imports run one way: each folder may import only those listed for it. Tests may import anything.
    depguard:
      rules:
        parallel:
          files: ["${base-path}/parallel/**", "!$test"]
          list-mode: lax
          deny: &project [{pkg: gpu2cpu/, desc: imports run one way; see .golangci.yml}, {pkg: C$, desc: no cgo}]
          allow: [gpu2cpu/parallel]
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal]
        cudart:
          files: ["${base-path}/cudart/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/cudart]
        frontend:
          files: ["${base-path}/frontend/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/cudart, gpu2cpu/frontend]
        barrier:
          files: ["${base-path}/barrier/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/barrier]
        cpuify:
          files: ["${base-path}/cpuify/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/barrier, gpu2cpu/cpuify]
        emit:
          files: ["${base-path}/emit/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/cudart, gpu2cpu/emit]
        driver:
          files: ["${base-path}/driver/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/cudart, gpu2cpu/frontend, gpu2cpu/cpuify, gpu2cpu/emit, gpu2cpu/driver]
        validate:
          files: ["${base-path}/validate/**", "!$test"]
          list-mode: lax
          deny: *project
          allow: [gpu2cpu/parallel, gpu2cpu/internal, gpu2cpu/cpuify, gpu2cpu/emit, gpu2cpu/driver, gpu2cpu/validate]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
