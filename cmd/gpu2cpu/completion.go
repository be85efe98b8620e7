package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const offeredValues = "values"

// offer says which values a shell should offer for a flag.
func offer(flags *pflag.FlagSet, name string, values ...string) {
	_ = flags.SetAnnotation(name, offeredValues, values)
}

// registerOffers hands cobra the values that c's flags offer.
func registerOffers(c *cobra.Command) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if values := f.Annotations[offeredValues]; values != nil {
			_ = c.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// completeUnparsed completes --flag=value for a command whose flags cobra does not parse.
func completeUnparsed(c *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	name, value, joined := strings.Cut(word, "=")
	if !joined && len(args) > 0 {
		name, value = args[len(args)-1], word
	}
	if name, isFlag := strings.CutPrefix(name, "--"); isFlag {
		if complete, ok := c.GetFlagCompletionFunc(name); ok {
			return complete(c, args, value)
		}
	}
	return nil, cobra.ShellCompDirectiveDefault
}
