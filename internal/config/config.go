// Package config reads and validates the configuration file.
package config

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/object"
	"arrowfeed/internal/parse/settings"
)

// DefaultFeed takes every object when no feeds are configured.
const DefaultFeed = "default"

// Config is the whole configuration. docs/configuration.md describes each key.
type Config struct {
	NATS          NATS          `yaml:"nats"`
	S3            S3            `yaml:"s3"`
	Events        Events        `yaml:"events"`
	Output        Output        `yaml:"output"`
	DeadLetters   DeadLetters   `yaml:"dead_letters"`
	Replicas      int           `yaml:"replicas"`
	Concurrency   int           `yaml:"concurrency"`
	Memory        Memory        `yaml:"memory"`
	ShutdownGrace time.Duration `yaml:"shutdown_grace"`
	HTTP          HTTP          `yaml:"http"`
	Log           Log           `yaml:"log"`
	Parsers       Parsers       `yaml:"parsers"`
	Feeds         []Feed        `yaml:"feeds"`
	Tables        []Table       `yaml:"tables"`
}

// NATS says how to reach the servers and log in.
type NATS struct {
	URL         string `yaml:"url"`
	Credentials string `yaml:"credentials"`
	NKey        string `yaml:"nkey"`
	Token       string `yaml:"token"`
	User        string `yaml:"user"`
	Password    string `yaml:"password"`
	TLS         TLS    `yaml:"tls"`
	// AllowOldCluster accepts a cluster of a version that is known to lose acknowledged writes.
	AllowOldCluster bool `yaml:"allow_old_cluster"`
}

// TLS names PEM files.
type TLS struct {
	CA   string `yaml:"ca"`
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// S3 says how to reach the object store. Credentials come from the SDK's chain.
type S3 struct {
	Endpoint     string        `yaml:"endpoint"`
	Region       string        `yaml:"region"`
	PathStyle    bool          `yaml:"path_style"`
	Buckets      []string      `yaml:"buckets"`
	CA           string        `yaml:"ca"`
	StallTimeout time.Duration `yaml:"stall_timeout"`
	// Anonymous sends requests unsigned, for public buckets.
	Anonymous bool             `yaml:"anonymous"`
	PerBucket []BucketSettings `yaml:"per_bucket"`
}

// BucketSettings are what requests to one bucket need.
type BucketSettings struct {
	Bucket        string `yaml:"bucket"`
	Region        string `yaml:"region"`
	RequesterPays bool   `yaml:"requester_pays"`
	// SSECKey is a secret: 32 bytes, in base64.
	SSECKey string `yaml:"sse_c_key"`
}

// Store is what the client of the object store needs.
func (s S3) Store() object.Options {
	buckets := map[string]object.BucketOptions{}
	for _, b := range s.PerBucket {
		buckets[b.Bucket] = object.BucketOptions{Region: b.Region, RequesterPays: b.RequesterPays, CustomerKey: b.SSECKey}
	}
	return object.Options{
		Endpoint: s.Endpoint, Region: s.Region, PathStyle: s.PathStyle,
		CA: s.CA, StallTimeout: s.StallTimeout, Anonymous: s.Anonymous, Buckets: buckets,
	}
}

// Events says where notifications arrive.
type Events struct {
	Stream   string        `yaml:"stream"`
	Subject  string        `yaml:"subject"`
	Consumer string        `yaml:"consumer"`
	AckWait  time.Duration `yaml:"ack_wait"`
	RetryFor time.Duration `yaml:"retry_for"`
	Ignore   []string      `yaml:"ignore"`
	// Temporary, unless nil, takes the place of the built-in list of files that are still being written.
	Temporary []string `yaml:"temporary"`
	SQS       SQS      `yaml:"sqs"`
}

// SQS names a queue whose messages are moved into the events stream.
type SQS struct {
	QueueURL string `yaml:"queue_url"`
}

// SQSSubject is where those are published: Subject, with a word for each wildcard.
func (e Events) SQSSubject() string {
	return strings.NewReplacer("*", "sqs", ">", "sqs").Replace(e.Subject)
}

// Output says where batches go.
type Output struct {
	Stream       string        `yaml:"stream"`
	Prefix       string        `yaml:"prefix"`
	Compression  string        `yaml:"compression"`
	MaxAge       time.Duration `yaml:"max_age"`
	MaxBytes     Size          `yaml:"max_bytes"`
	KeepReplaced time.Duration `yaml:"keep_replaced"`
}

// DeadLetters says where failures go.
type DeadLetters struct {
	Stream string `yaml:"stream"`
	Prefix string `yaml:"prefix"`
}

// HTTP says where metrics and probes are served. An empty Addr serves nothing.
type HTTP struct {
	Addr string `yaml:"addr"`
}

// Log says what is logged, and how.
type Log struct {
	Level  slog.Level `yaml:"level"`
	Format string     `yaml:"format"`
}

// Parsers holds parser definitions by name, with `extends` applied.
type Parsers = decode.Parsers

// Feed routes objects to a parser and a subject.
type Feed struct {
	Name        string                 `yaml:"name"`
	Bucket      string                 `yaml:"bucket"`
	Match       string                 `yaml:"match"`
	Parser      string                 `yaml:"parser"`
	Timezone    string                 `yaml:"timezone"`
	Instrument  settings.Instrument    `yaml:"instrument"`
	OnOverwrite string                 `yaml:"on_overwrite"`
	OnDelete    string                 `yaml:"on_delete"`
	OnNewColumn string                 `yaml:"on_new_column"`
	Partitions  *bool                  `yaml:"partitions"`
	AddColumns  []settings.AddedColumn `yaml:"add_columns"`

	// Settings is the feed's parser, with the feed's own keys in it.
	Settings settings.Parser `yaml:"-"`
	// SchemaPerFile marks the feed that stands in when none is configured. It has no schema history.
	SchemaPerFile bool `yaml:"-"`
}

// KeepsVersions reports whether each version of an object is new data, not a correction.
func (f Feed) KeepsVersions() bool { return f.OnOverwrite == "keep" }

// Retracts reports whether a deleted object's rows are withdrawn.
func (f Feed) Retracts() bool { return f.OnDelete == "retract" }

// The values of on_new_column.
const (
	AddNewColumns    = "add"
	RescueNewColumns = "rescue"
	FailNewColumns   = "fail"
)

// NewColumns is OnNewColumn, or its default.
func (f Feed) NewColumns() string { return cmp.Or(f.OnNewColumn, AddNewColumns) }

func (f Feed) hasInstrument() bool { return f.Instrument != settings.Instrument{} }

// override returns a parser with the feed's own keys in it.
func (f Feed) override(parser settings.Parser) settings.Parser {
	parser.Timezone = cmp.Or(f.Timezone, parser.Timezone)
	parser.Partitions = cmp.Or(f.Partitions, parser.Partitions)
	parser.AddColumns = f.AddColumns
	if f.hasInstrument() && parser.Readings != nil {
		readings := *parser.Readings
		readings.Instrument = f.Instrument
		parser.Readings = &readings
	}
	return parser
}

// Size is a number of bytes, written as 1048576, 1MiB or 10GB.
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := decode.Size(string(text))
	if err != nil {
		return err
	}
	*s = Size(bytes)
	return nil
}

// Default returns the configuration of an empty file.
func Default() Config {
	return Config{
		NATS:          NATS{URL: "nats://127.0.0.1:4222"},
		S3:            S3{StallTimeout: 10 * time.Second},
		Events:        Events{Stream: "FILES", Subject: "files.>", Consumer: "arrowfeed", AckWait: 30 * time.Second, RetryFor: 15 * time.Minute},
		Output:        Output{Stream: "BATCHES", Prefix: "batches", Compression: "none"},
		DeadLetters:   DeadLetters{Stream: "DEAD", Prefix: "dead"},
		Replicas:      1,
		Concurrency:   16,
		Memory:        Memory{256 << 20},
		ShutdownGrace: 20 * time.Second,
		HTTP:          HTTP{Addr: "127.0.0.1:9090"},
		Log:           Log{Format: "json"},
		Feeds:         []Feed{{Name: DefaultFeed, SchemaPerFile: true}},
	}
}

// Feed finds a feed by name.
func (c Config) Feed(name string) (Feed, error) {
	names := make([]string, len(c.Feeds))
	for i, feed := range c.Feeds {
		if feed.Name == name {
			return feed, nil
		}
		names[i] = feed.Name
	}
	return Feed{}, fmt.Errorf("there is no feed %q; the feeds are %s", name, strings.Join(names, ", "))
}

// Permit returns an error unless a request may be sent for an object.
func (c Config) Permit(bucket, key string) error {
	// A proxy that tidies paths would turn such a key into a request for another bucket.
	if strings.Contains("/"+key+"/", "/../") {
		return fmt.Errorf("the key %q has a .. segment, which is not allowed; rename the object", key)
	}
	return c.S3.Allow(bucket)
}

// Allow returns an error unless the bucket is one of Buckets.
func (s S3) Allow(bucket string) error {
	if !slices.Contains(s.Buckets, bucket) {
		return fmt.Errorf("the bucket %q is not allowed; add it to s3.buckets if it should be read", bucket)
	}
	return nil
}

// BackfillStream queues backfills and replays apart from live events, so that they never delay one.
func (e Events) BackfillStream() string { return e.Stream + "_BACKFILL" }

// BackfillPrefix starts the subjects of BackfillStream.
func (e Events) BackfillPrefix() string { return "arrowfeed.backfill." + e.Stream }
