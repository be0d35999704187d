# What the driver's Xid messages mean, and the first thing to do about each. The actions follow
# NVIDIA's Xid catalogue of October 2025, except where a comment says otherwise.
#
#   reset, reboot, reseat   the card is out of service until this is done
#   watch                   a warning
#   note                    no fault by itself; NVML says whether anything remains
#   program                 a user's program can cause it, so it says nothing about the node
#
# An Xid that is not listed is a note. With `if_fatal`, so is a line that lacks the word Fatal.
# Xid 154 names its own action. `explain` has the grave numbers in causes/driver.yaml.

- {xids: [8, 43], action: program, meaning: the GPU stopped a program's work}
- {xids: [11, 25, 32, 69, 80], action: program, meaning: a program sent invalid work}
- {xids: [13], action: program, meaning: an exception in a kernel}
- {xids: [31], action: program, meaning: a page fault}
- {xids: [45], action: program, meaning: the clean-up after a program that was killed}
- {xids: [68], action: program, meaning: an error of the video decoder}

- {xids: [63], action: note, meaning: a row or page of memory is to be set aside}
- {xids: [92], action: note, meaning: many memory errors were corrected}
- {xids: [93], action: note, meaning: the InfoROM is wearing out}
- {xids: [94], action: note, meaning: a memory error that was contained}
- {xids: [121], action: note, meaning: a corrected error on the link to the CPU}

# The catalogue asks for a reset, but NVIDIA's Kubernetes plugin counts it as a program's fault.
- {xids: [109], action: watch, meaning: a context switch timed out}

- {xids: [46, 158], action: reset, meaning: the GPU timed out}
- {xids: [48], action: reset, meaning: a double-bit memory error}
- {xids: [62], action: reset, meaning: a microcontroller halted}
- {xids: [64], action: reset, meaning: faulty memory could not be set aside}
- {xids: [74, 155], action: reset, meaning: an NVLink error}
- {xids: [95], action: reset, meaning: a memory error that was not contained}
- {xids: [110], action: reset, meaning: a security fault}
- {xids: [119], action: reset, meaning: the GSP firmware did not answer}
- {xids: [120], action: reset, meaning: an error of the GSP firmware}
- {xids: [136], action: reset, meaning: a link could not be set up}
- {xids: [140], action: reset, meaning: a memory error that was not recovered}
- {xids: [143], action: reset, meaning: the GPU did not start}
- {xids: [156], action: reset, meaning: a unit of the GPU was retired}
# The catalogue goes by the subcode, and asks for a reset after nearly all fatal ones.
- {xids: [144, 145, 146, 147, 148, 149, 150], action: reset, if_fatal: true, meaning: an NVLink error}

- {xids: [79], action: reboot, meaning: it has fallen off the bus}
- {xids: [151], action: reboot, meaning: a key of confidential computing could not be changed}
- {xids: [54], action: reseat, meaning: its auxiliary power is not connected}
