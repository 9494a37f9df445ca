package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"arrowfeed/internal/cli/offline"
)

// inputFlags name a file and its parser, for the commands that work offline.
type inputFlags struct {
	File   string   `arg:"" help:"A path, - for standard input, or s3://bucket/key."`
	Config string   `short:"c" placeholder:"F" env:"ARROWFEED_CONFIG" help:"Configuration file, for --feed and for the S3 endpoint."`
	Feed   string   `placeholder:"N" help:"Use this feed's parser. Default with --config: its only feed, or the one that matches an object."`
	Set    []string `placeholder:"KEY=VALUE" sep:"none" help:"Set a parser key; the value is YAML. May be repeated."`
}

func (f inputFlags) resolve(ctx context.Context) (offline.Input, error) {
	return offline.Request(f).Resolve(ctx)
}

// blame names the file in an error about it.
func (f inputFlags) blame(err error) error {
	_, named := errors.AsType[*os.PathError](err)
	if err == nil || named {
		return err
	}
	return fmt.Errorf("%q: %w", f.File, err)
}
