package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"gpu2cpu/internal/cache"
)

func cacheCommand() command {
	return command{
		name:     "cache",
		operands: "[clean]",
		summary:  "show where the build cache is and its size, or empty it",
		details:  "Cleaning spares what a running build is using. Programs that were built do not need the cache.",
		examples: []string{"gpu2cpu cache", "gpu2cpu cache clean"},
		define:   func(*pflag.FlagSet) action { return runCache },
	}
}

func runCache(_ context.Context, args []string) error {
	clean := len(args) == 1 && args[0] == "clean"
	if len(args) > 0 && !clean {
		return usagef("the only argument that cache takes is clean")
	}
	store, err := cache.Default()
	if err != nil {
		return err
	}
	defer store.Close()
	if clean {
		if err := store.Clean(); err != nil {
			return err
		}
	}
	location, err := cache.Location()
	fmt.Printf("%s holds %.1f MB\n", location, float64(store.Size())/(1<<20))
	return err
}
