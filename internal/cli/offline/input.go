package offline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"arrowfeed/internal/config"
	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

// Request names a file and its parser, as the command line gives them.
type Request struct {
	File   string // a path, - or s3://bucket/key
	Config string
	Feed   string
	Set    []string
}

// Input is a file and how to parse it.
type Input struct {
	Source
	Options parse.Options
}

// Open returns the content and its size. Until that is closed, the options can read it at random, unless it is a pipe.
func (in *Input) Open() (io.ReadCloser, int64, error) {
	body, size, err := in.Source.Open()
	if at, ok := body.(io.ReaderAt); ok && in.Repeatable {
		in.Options.At = io.NewSectionReader(at, 0, size)
	}
	return body, size, err
}

// Resolve finds the file and works out its settings.
func (r Request) Resolve(ctx context.Context) (Input, error) {
	ref, err := r.ref()
	if err != nil {
		return Input{}, err
	}
	cfg, err := r.config()
	if err != nil {
		return Input{}, err
	}
	parser, err := r.parser(cfg, ref)
	if err != nil {
		return Input{}, err
	}
	in := Input{Options: parse.Options{Settings: parser, Key: ref.Key}}
	if r.isRemote() {
		in.Source, err = objectSource(ctx, cfg.S3, ref)
	} else {
		in.Source, err = fileSource(r.File)
	}
	return in, err
}

func (r Request) isRemote() bool { return strings.HasPrefix(r.File, "s3://") }

func (r Request) ref() (object.Ref, error) {
	if r.isRemote() {
		return object.ParseURL(r.File)
	}
	return object.Ref{Key: filepath.ToSlash(r.File)}, nil
}

func (r Request) config() (config.Config, error) {
	if r.Config == "" {
		return config.Default(), nil
	}
	return config.Load(r.Config)
}

func (r Request) feed(cfg config.Config, ref object.Ref) (config.Feed, error) {
	switch {
	case r.Feed != "" && r.Config == "":
		return config.Feed{}, errors.New("--feed needs --config, which defines the feeds")
	case r.Feed != "":
		return cfg.Feed(r.Feed)
	case len(cfg.Feeds) == 1:
		return cfg.Feeds[0], nil
	case r.isRemote():
		return cfg.Route(ref.Bucket, ref.Key)
	}
	return config.Feed{}, fmt.Errorf(`the configuration %s has several feeds; name one with --feed, or use none with --config ""`, r.Config)
}

func (r Request) parser(cfg config.Config, ref object.Ref) (settings.Parser, error) {
	feed, err := r.feed(cfg, ref)
	if err != nil {
		return settings.Parser{}, err
	}
	parser, err := decode.Set(feed.Settings, r.Set)
	if err != nil {
		return settings.Parser{}, err
	}
	for _, problem := range parse.Validate(parser) {
		err = errors.Join(err, fmt.Errorf("--set %w", problem))
	}
	return parser, err
}
