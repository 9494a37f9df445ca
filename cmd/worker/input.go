package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"arrowfeed/internal/cli/offline"
	"arrowfeed/internal/config"
	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/retry"
)

// inputFlags name a file and its parser, for the commands that work offline.
type inputFlags struct {
	File   string   `arg:"" help:"A path, - for standard input, or s3://bucket/key."`
	Config string   `placeholder:"F" help:"Configuration file, for --feed and for the S3 endpoint."`
	Feed   string   `placeholder:"N" help:"Use this feed's parser. Default with --config: its only feed, or the one that matches an object."`
	Set    []string `placeholder:"KEY=VALUE" sep:"none" help:"Set a parser key; the value is YAML. May be repeated."`
}

// input is a file and how to parse it.
type input struct {
	offline.Source
	options parse.Options
}

func (f inputFlags) resolve(ctx context.Context) (in input, err error) {
	cfg, ref := config.Default(), object.Ref{Key: filepath.ToSlash(f.File)}
	remote := strings.HasPrefix(f.File, "s3://")
	if remote {
		if ref, err = object.ParseURL(f.File); err != nil {
			return in, err
		}
	}
	if f.Config != "" {
		if cfg, err = config.Load(f.Config); err != nil {
			return in, err
		}
	}
	if in.options.Settings, err = f.parser(cfg, ref); err != nil {
		return in, err
	}
	if in.options.Key = ref.Key; remote {
		in.Source, err = objectSource(ctx, cfg.S3, ref)
		return in, err
	}
	in.Source, err = offline.FileSource(f.File)
	return in, err
}

func (f inputFlags) parser(cfg config.Config, ref object.Ref) (settings.Parser, error) {
	feed, err := cfg.Feeds[0], error(nil)
	switch {
	case f.Feed != "" && f.Config == "":
		err = errors.New("--feed needs --config, which defines the feeds")
	case f.Feed != "":
		feed, err = cfg.Feed(f.Feed)
	case len(cfg.Feeds) > 1 && ref.Bucket != "":
		feed, err = cfg.Route(ref.Bucket, ref.Key)
	case len(cfg.Feeds) > 1:
		err = errors.New("the configuration has several feeds; name one with --feed")
	}
	if err != nil {
		return settings.Parser{}, err
	}
	parser, err := decode.Set(feed.Settings, f.Set)
	if err != nil {
		return parser, err
	}
	for _, problem := range parse.Validate(parser) {
		err = errors.Join(err, fmt.Errorf("--set %w", problem))
	}
	return parser, err
}

// objectSource reads one version of an object, however often it is opened.
func objectSource(ctx context.Context, cfg config.S3, ref object.Ref) (offline.Source, error) {
	store, err := object.NewStore(ctx, cfg, retry.Brief(), object.DefaultReadAhead)
	return offline.Source{Repeatable: true, Open: func() (io.ReadCloser, int64, error) {
		body, err := store.Open(ctx, ref)
		if err != nil {
			return nil, 0, err
		}
		ref = body.Ref
		return body, body.Size, nil
	}}, err
}

// blame names the file in an error about it.
func (f inputFlags) blame(err error) error {
	if _, named := errors.AsType[*os.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%q: %w", f.File, err)
}
