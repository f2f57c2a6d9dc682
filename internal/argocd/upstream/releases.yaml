# The releases of Argo CD that any namespace may use, oldest first. docs/contributing/releasing.md says how to add one.
#
# A minor's life ends when the third after it is released. Until someone has seen that release, the date is
# planned: it comes from upstream's schedule, or from its habit of the first Tuesday of every third month.
- version: v2.14.21
  endOfLife: {date: "2025-11-04"}
  sha256:
    install.yaml: ee39d40847bbb36154ebcdf2f5c93e0a9001ab60131afb60dbe42981a069699e
    ha/namespace-install.yaml: 38af7c6724deb90068d6a0aa80931aea55c68c0315ebb673a6b12a2e3c4126a6
- version: v3.2.11
  endOfLife: {date: "2026-08-04"}
  sha256:
    install.yaml: 6cdd269e07f27b50f9e481cc7e685443b26b79372001ff7868ff1543610417bd
    ha/namespace-install.yaml: 1549be2e8959ff64cf211f9a9bb6905223daf3f18c87bfafc108c73e14772e91
- version: v3.3.14
  endOfLife: {date: "2026-11-03", planned: true}
  sha256:
    install.yaml: 74fe2e5b57b1ca652078c262e057b563efc4dcd317d734479185c2623177aea8
    ha/namespace-install.yaml: 39557ffc27c40be2d1dede77214af0008b59762220c903c887942ba809d9c178
- version: v3.4.7
  endOfLife: {date: "2027-02-02", planned: true}
  sha256:
    install.yaml: 11016889371e4b1e3754b7ba2494b36ab1111338bd2362d499abe3ff2f63c906
    ha/namespace-install.yaml: ecd8c114c2f7482627b87b06b263e4e82a984b02ae807f6c5d802e423790982b
- version: v3.5.1
  endOfLife: {date: "2027-05-04", planned: true}
  sha256:
    install.yaml: 795a3a972224da6a7f9d32c3e946445f062b60fb46028476715affeb688236e3
    ha/namespace-install.yaml: b4b04163015ca8c320c196f1c3906494c120b8bcde9b2bcbfc218aed94149711
