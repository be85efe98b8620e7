package target

import (
	"fmt"
	"os/exec"
)

// CommandLine returns the arguments that run a program built for m on the host: the program itself, or an emulator.
func (m Machine) CommandLine(program string, args ...string) ([]string, error) {
	line := append([]string{program}, args...)
	if !m.Cross() {
		return line, nil
	}
	name := "qemu-" + string(m.Arch)
	emulator, err := exec.LookPath(name)
	if err != nil {
		if emulator, err = exec.LookPath(name + "-static"); err != nil {
			return nil, fmt.Errorf("running a program for %s needs %s, from the package qemu-user", m.Triple(), name)
		}
	}
	return append([]string{emulator, "-L", "/usr/" + m.Triple()}, line...), nil
}
