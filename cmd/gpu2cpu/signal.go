package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// catchSignals returns a context that ends on a signal, so that children are stopped and temporary files removed.
// The process then dies of that signal, which is how make and shells learn to stop too.
func catchSignals() (ctx context.Context, dieIfSignalled func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	tidied := make(chan struct{})
	go func() {
		caught, _ := (<-signals).(syscall.Signal)
		signal.Reset()
		cancel()
		select {
		case <-tidied:
		case <-time.After(2 * time.Second): // a pass does not look at ctx
		}
		_ = syscall.Kill(os.Getpid(), caught)
		time.Sleep(time.Second)
		os.Exit(128 + int(caught))
	}()
	return ctx, func() {
		if ctx.Err() != nil {
			close(tidied)
			select {}
		}
	}
}
