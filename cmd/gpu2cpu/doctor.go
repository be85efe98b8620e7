package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gpu2cpu/cmd/gpu2cpu/internal/doctor"
	"gpu2cpu/internal/target"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "say what was found, what is missing, and how to install it",
		Long:    "The exit status is 1 if something that every build needs is missing.",
		Example: examples("gpu2cpu doctor"),
		RunE:    runDoctor,
	}
}

func runDoctor(c *cobra.Command, args []string) (err error) {
	if len(args) > 0 {
		return usagef("doctor takes no arguments")
	}
	host := target.Host()
	fmt.Printf("gpu2cpu %s on %s (%s, %d-bit vectors)\n\n", ownVersion(), host.Triple(), host.CPU(), host.VectorBits())
	for _, f := range doctor.Examine(c.Context()) {
		if f.Problem == nil {
			fmt.Printf("ok        %-15s %s\n", f.Name, f.Found)
			continue
		}
		state := "optional"
		if f.Required {
			state, err = "MISSING", errReported
		}
		fmt.Printf("%-9s %-15s %v\n%26s%s\n%26sto get it: %s\n", state, f.Name, f.Problem, "", f.Purpose, "", f.Remedy)
	}
	return err
}
