version: "2"
run:
  timeout: 20m
  build-tags: [browser, pods, promtool, upgrade]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, funlen, gocritic, lll, misspell, nilerr, noctx, revive, unconvert, unparam]
  exclusions:
    rules:
    # A test's table or inline YAML reads best with one case on a line, and a marker cannot be broken.
    - {linters: [lll], path: '_test\.go$|^(test|hack)/'}
    - {linters: [lll], source: '^\s*// \+'}
    # It checks an Outcome, which is an error by its type, and returns it for further checks.
    - {linters: [errcheck], path: '^internal/cluster/registration/.*_test\.go$', source: '^\s*expect\('}
  settings:
    errcheck:
      exclude-functions:
      # It returns its receiver, for chaining.
      - (*github.com/argofleet/argofleet/internal/kube/status.Outcome).RecheckAfter
      # An Outcome is an error by its type. These run a pass in a test, which may only be a step on the way.
      - (*github.com/argofleet/argofleet/internal/cluster/registration.world).settle
      - (*github.com/argofleet/argofleet/internal/cluster/registration.world).sync
      - (*github.com/argofleet/argofleet/internal/cluster/registration.world).unregister
    funlen: {lines: 60, statements: 45}
    lll: {line-length: 120, tab-width: 4}
    # Imports point down the picture in docs/contributing/architecture.md. Of two prefixes that match, the longer decides.
    depguard:
      rules:
        product:
          files: ["**/internal/**", "**/controllers/**", "!$test"]
          list-mode: lax
          deny:
          - {pkg: github.com/argofleet/argofleet/controllers, desc: only cmd imports a controller}
          - {pkg: github.com/argofleet/argofleet/cmd, desc: nothing imports cmd}
          - {pkg: github.com/argofleet/argofleet/hack, desc: the product does not import its tools}
          - {pkg: github.com/argofleet/argofleet/test, desc: the product does not import its tests}
        cli:
          files: ["**/internal/**", "**/controllers/**", "**/cmd/manager/**", "!**/internal/cli/**", "!$test"]
          list-mode: lax
          deny:
          - {pkg: github.com/argofleet/argofleet/internal/cli, desc: only the plugin imports cli}
        below-delivery:
          files:
          - "**/internal/{argocd,cluster,cloud,tenancy,diagnose,metrics}/**"
          - "!$test"
          list-mode: lax
          deny:
          - {pkg: github.com/argofleet/argofleet/internal/delivery, desc: delivery builds on this package}
          - {pkg: github.com/argofleet/argofleet/internal/fleet, desc: fleet builds on this package}
          - {pkg: github.com/argofleet/argofleet/internal/measure, desc: measure builds on this package}
        cloud:
          files: ["**/internal/cloud/**", "!$test"]
          list-mode: lax
          allow:
          - github.com/argofleet/argofleet/api
          - github.com/argofleet/argofleet/internal/cloud
          - github.com/argofleet/argofleet/internal/kube
          deny:
          - {pkg: github.com/argofleet/argofleet, desc: cloud imports only kube and api}
        kube:
          files: ["**/internal/kube/**", "!$test"]
          list-mode: lax
          allow: [github.com/argofleet/argofleet/api, github.com/argofleet/argofleet/internal/kube]
          deny:
          - {pkg: github.com/argofleet/argofleet, desc: kube imports only api}
        api:
          files: ["**/api/**"]
          list-mode: strict
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery/, sigs.k8s.io/json] # The last is apimachinery's own decoder.
        aws:
          files: ["**/internal/**", "**/controllers/**", "**/cmd/**", "!**/internal/cloud/aws/*.go", "!$test"]
          list-mode: lax
          deny:
          - {pkg: github.com/aws/, desc: only cloud/aws imports the AWS SDK}
        azure:
          files: ["**/internal/**", "**/controllers/**", "**/cmd/**", "!**/internal/cloud/azure/*.go", "!$test"]
          list-mode: lax
          deny:
          - {pkg: github.com/Azure, desc: only cloud/azure imports Azure's SDK}
        gcp:
          files: ["**/internal/**", "**/controllers/**", "**/cmd/**", "!**/internal/cloud/gcp/*.go", "!$test"]
          list-mode: lax
          deny:
          - {pkg: golang.org/x/oauth2/google, desc: only cloud/gcp imports Google's library}
        # These decide, and do no I/O. So they import only one another.
        pure:
          files:
          - "**/internal/{argocd,cloud}/*.go"
          - "**/internal/{delivery,diagnose,tenancy}/**"
          - "**/internal/{argocd/applicationset,argocd/install,cloud/aws/awsauth,cluster/connection,cluster/discovery}/**"
          - "**/internal/kube/{manifest,names,text}/**"
          - "!$test"
          list-mode: lax
          allow:
          - github.com/argofleet/argofleet/api
          - github.com/argofleet/argofleet/internal/argocd$
          - github.com/argofleet/argofleet/internal/argocd/applicationset
          - github.com/argofleet/argofleet/internal/cloud$
          - github.com/argofleet/argofleet/internal/cluster/connection
          - github.com/argofleet/argofleet/internal/delivery
          - github.com/argofleet/argofleet/internal/diagnose
          - github.com/argofleet/argofleet/internal/kube/manifest
          - github.com/argofleet/argofleet/internal/kube/names
          - github.com/argofleet/argofleet/internal/kube/text
          deny:
          - {pkg: github.com/argofleet/argofleet, desc: a pure package imports only api and other pure packages}
          - {pkg: sigs.k8s.io/controller-runtime, desc: a pure package has no client}
          - {pkg: k8s.io/client-go/rest, desc: a pure package has no client}
          - {pkg: net/http, desc: a pure package does no I/O}
          - {pkg: os, desc: a pure package does no I/O}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/argofleet/argofleet]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
