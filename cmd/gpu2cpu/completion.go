package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "bash|zsh|fish",
		summary:  "print a script that completes commands and flags in a shell",
		examples: []string{"source <(gpu2cpu completion bash)", "gpu2cpu completion fish > ~/.config/fish/completions/gpu2cpu.fish"},
		define:   func(*pflag.FlagSet) action { return runCompletion },
	}
}

func runCompletion(_ context.Context, args []string) error {
	switch strings.Join(args, " ") {
	case "bash":
		printBashCompletion()
	case "zsh":
		fmt.Println("(( $+functions[compdef] )) || { autoload -U compinit && compinit }")
		fmt.Println("autoload -U +X bashcompinit && bashcompinit")
		printBashCompletion()
	case "fish":
		printFishCompletion()
	default:
		return usagef("name one shell: bash, zsh or fish")
	}
	return nil
}

const offeredValues = "values"

// offer says which values a shell should offer for a flag.
func offer(flags *pflag.FlagSet, name string, values ...string) {
	_ = flags.SetAnnotation(name, offeredValues, values)
}

// Bash makes a word of the = in --flag=value, and zsh does not.
const bashCompletion = `_gpu2cpu() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD-1]} choices= prefix=
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD-2]}; fi
  if [[ $word == --*=* ]]; then flag=${word%%%%=*}; prefix=$flag=; word=${word#*=}; fi
  if ((COMP_CWORD == 1)); then
    choices='%s'
  else
    case "${COMP_WORDS[1]} $flag $word" in
%s    esac
  fi
  COMPREPLY=($(compgen -P "$prefix" -W "$choices" -- "$word"))
}
complete -o default -F _gpu2cpu gpu2cpu
`

func printBashCompletion() {
	var names []string
	var cases strings.Builder
	for _, c := range commands() {
		names = append(names, c.name)
		var all []string
		flags, _ := c.flags()
		flags.VisitAll(func(f *pflag.Flag) {
			all = append(all, "--"+f.Name)
			if values := f.Annotations[offeredValues]; values != nil {
				fmt.Fprintf(&cases, "      '%s --%s '*) choices='%s' ;;\n", c.name, f.Name, strings.Join(values, " "))
			}
		})
		fmt.Fprintf(&cases, "      '%s '*' -'*) choices='%s' ;;\n", c.name, strings.Join(append(all, "--help"), " "))
	}
	fmt.Printf(bashCompletion, strings.Join(names, " "), cases.String())
}

func printFishCompletion() {
	quote := func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'" }
	for _, c := range commands() {
		fmt.Printf("complete -c gpu2cpu -n __fish_use_subcommand -f -a %s -d %s\n", c.name, quote(c.summary))
		flags, _ := c.flags()
		flags.VisitAll(func(f *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(f)
			fmt.Printf("complete -c gpu2cpu -n '__fish_seen_subcommand_from %s' -l %s -d %s", c.name, f.Name, quote(usage))
			if values := f.Annotations[offeredValues]; values != nil {
				fmt.Print(" -x -a ", quote(strings.Join(values, " ")))
			}
			fmt.Println()
		})
	}
}
