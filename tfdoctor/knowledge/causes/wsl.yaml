# Windows Subsystem for Linux.

- id: wsl-linux-driver
  scope: host
  severity: error
  title: A Linux driver library hides the one that WSL2 provides
  why: >-
    WSL2 reaches the GPU through the Windows driver, whose libraries are in /usr/lib/wsl/lib. The
    libcuda of a Linux driver looks for a kernel module that WSL2 does not have.
  fix: >-
    Remove the Linux NVIDIA driver packages from the distribution. For the toolkit install
    cuda-toolkit, since the packages cuda and cuda-drivers also install a driver.
  does_not_work: Installing another Linux driver.

- id: wsl1-no-gpu
  scope: environment
  severity: info
  title: WSL1 has no access to the GPU
  why: Only WSL2 passes the GPU through to Linux. TensorFlow runs on the CPU here.
  fix: To use a GPU, convert the distribution from Windows with wsl --set-version NAME 2.

- id: pinned-memory-limited
  scope: environment
  severity: warning
  title: Little host memory can be pinned here
  why: >-
    Data on its way to the GPU passes through pinned host memory, which WSL2 and Windows limit. So
    one large tensor can fail while the GPU is empty. The "limit" of 137438953472 that TensorFlow
    then prints is a constant in its source, not GPU memory.
  fix: Build large tensors under tf.device("/CPU:0"), or stream the data in batches.
  does_not_work: TF_GPU_ALLOCATOR=cuda_malloc_async, or a larger GPU.
