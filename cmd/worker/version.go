package main

import (
	"context"
	"fmt"
	"runtime/debug"
)

// version is set for releases with -ldflags "-X main.version=...".
var version string

type versionCommand struct{}

func (versionCommand) Run(context.Context) error {
	_, err := fmt.Println("arrowfeed", buildVersion())
	return err
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
