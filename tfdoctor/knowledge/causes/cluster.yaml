# What only a comparison of nodes can show.

- id: slower-than-peers
  scope: environment
  severity: warning
  title: This node trains much more slowly than the median of the nodes with the same device
  why: >-
    The same work on the same kind of device should take about the same time. Other jobs, a hot or
    power-capped card, a slower PCIe link and different libraries can each slow one node down.
  fix: repeat tfdoctor bench on the node when it is idle, then check its cooling and its PCIe link
