# What only a comparison of nodes can show.

- id: slower-than-peers
  scope: environment
  severity: warning
  title: This node trains much more slowly than the median of the nodes with the same device
  why: >-
    The same work on the same kind of device should take about the same time. Other jobs, a hot or
    power-capped card, a slower PCIe link and different libraries can each slow one node down.
  fix: repeat tfdoctor bench on the node when it is idle, then check its cooling and its PCIe link

- id: fewer-gpus-than-peers
  scope: host
  severity: warning
  title: This node has fewer GPUs than the nodes with the same models of GPU and CPU
  why: >-
    A card that has dropped off the bus can leave no other sign: the driver and TensorFlow simply
    use the remaining cards.
  fix: compare the cards that lspci lists with those that are physically installed

- id: fewer-gpus-than-before
  scope: host
  severity: warning
  title: This node has fewer GPUs than it had in the earlier audit
  why: >-
    Cards that have dropped off the bus can leave no other sign. A node that has lost all of them
    looks like one that never had any.
  fix: >-
    unless the cards were taken out on purpose, power the node off and on; if a card stays away,
    reseat it or report it to its vendor
