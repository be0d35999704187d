# What a site's policy file requires. These are reported only with --policy.

- id: policy-driver
  scope: host
  severity: error
  title: The NVIDIA driver is not one that the site's policy allows
  why: The policy's require.driver names the driver releases that this site runs.
  fix: install a driver that the policy allows

- id: policy-gpu-count
  scope: host
  severity: error
  title: The machine does not have the number of GPUs that the site's policy requires
  why: >-
    A card that has dropped off the bus can leave no other sign: the driver and TensorFlow simply
    use the remaining cards.
  fix: compare the cards that lspci and nvidia-smi -L list with those that are physically installed

- id: policy-tensorflow
  scope: environment
  severity: error
  title: This TensorFlow is not a version that the site's policy allows
  why: The policy's require.tensorflow names the versions that this site supports.
  fix: install a version that the policy allows

- id: policy-channel
  scope: environment
  severity: error
  title: Packages come from a conda channel that the site's policy does not allow
  why: The policy's require.channels names the channels that this site may use.
  fix: create the environment again from the allowed channels, with --override-channels
