package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"arrowfeed/internal/cli/syncing"
	"arrowfeed/internal/table/postgres"
)

// icebergProgram is apart because its library is large, and slow to start.
const icebergProgram = "worker-iceberg"

type syncCommand struct{ syncing.Flags }

func (c syncCommand) Run(ctx context.Context) error {
	job, err := c.Plan()
	if err != nil {
		return err
	}
	if job.HasIceberg() {
		return handOver()
	}
	return job.Run(ctx, postgres.Open)
}

// handOver runs the other program in this one's place, with the same arguments.
func handOver() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), icebergProgram))
	if err != nil {
		path, err = exec.LookPath(icebergProgram)
	}
	if err != nil {
		return fmt.Errorf("an Iceberg table needs the program %s; build it from ./cmd/%[1]s, and put it beside this one or on PATH", icebergProgram)
	}
	return syscall.Exec(path, append([]string{path}, os.Args[1:]...), os.Environ())
}
