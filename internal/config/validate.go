package config

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/parse/settings"
)

// These names become parts of subjects, so nothing in them may act as a separator or a wildcard.
var (
	namePattern    = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)
	prefixPattern  = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	subjectPattern = regexp.MustCompile(`^(([^\s.*>]+|\*)\.)*([^\s.*>]+|\*|>)$`)
	bucketPattern  = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
)

type validator struct{ problem.List }

func (v *validator) name(path, name string) {
	v.Require(namePattern.MatchString(name) && len(name) <= 64, path, "%q is not a usable name; use up to 64 letters, digits, - and _, starting with a letter or digit", name)
}

func (v *validator) prefix(path, prefix string) {
	v.Require(prefixPattern.MatchString(prefix), path, "%q is not a subject prefix; use words joined by dots, with no wildcard", prefix)
}

func (v *validator) longEnough(path string, duration time.Duration) {
	v.Require(duration >= 100*time.Millisecond, path, "is too short; use 100ms or more")
}

func (v *validator) glob(path, pattern string) {
	v.Require(doublestar.ValidatePattern(pattern), path, "%q is not a valid pattern; close its brackets and braces", pattern)
}

func (v *validator) globs(path string, patterns []string) {
	for i, pattern := range patterns {
		v.glob(fmt.Sprintf("%s[%d]", path, i), pattern)
	}
}

// validate also works out the Settings of each feed.
func validate(c *Config) problem.List {
	var v validator
	v.nats(c.NATS)
	v.s3(c.S3)
	v.streams(c)
	v.Within("replicas", int64(c.Replicas), 1, 5)
	v.Within("concurrency", int64(c.Concurrency), 1, 4096)
	v.Require(c.Memory.Size >= 64<<20, "memory", "is too little; use 64MiB or more")
	v.OneOf("log.format", c.Log.Format, "json", "text")
	_, _, err := net.SplitHostPort(c.HTTP.Addr)
	v.Require(err == nil || c.HTTP.Addr == "", "http.addr", `%q is not an address; use one such as 127.0.0.1:9090 or :9090, or "" for none`, c.HTTP.Addr)
	for _, name := range slices.Sorted(maps.Keys(c.Parsers)) {
		v.parser("parsers."+name, c.Parsers[name])
	}
	for i := range c.Feeds {
		v.feed(c, i)
	}
	v.tables(c)
	return v.List
}

func (v *validator) nats(n NATS) {
	for address := range strings.SplitSeq(n.URL, ",") {
		address = strings.TrimSpace(address)
		if !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		// The message leaves the URL out, because it may hold a password.
		v.Require(isURL(address, "nats", "tls", "ws", "wss"), "nats.url", "is not a list of URLs such as nats://host:4222")
	}
	methods := slices.DeleteFunc([]string{n.Credentials, n.NKey, n.Token, n.User}, func(s string) bool { return s == "" })
	v.Require(len(methods) <= 1, "nats", "has more than one of credentials, nkey, token and user; keep one")
	v.Require(n.Password == "" || n.User != "", "nats.password", "needs nats.user")
	v.Require((n.TLS.Cert == "") == (n.TLS.Key == ""), "nats.tls", "needs both cert and key, or neither")
}

func isURL(address string, schemes ...string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && slices.Contains(schemes, parsed.Scheme)
}

func (v *validator) s3(s S3) {
	plainURL := isURL(s.Endpoint, "http", "https") && !strings.Contains(s.Endpoint, "@")
	v.Require(s.Endpoint == "" || plainURL, "s3.endpoint",
		"is not a URL such as https://minio.example.com:9000, with no user or password; leave it out for AWS")
	v.Require(len(s.Buckets) > 0, "s3.buckets", "is required; list the buckets that the worker may read")
	for i, bucket := range s.Buckets {
		v.Require(bucketPattern.MatchString(bucket), fmt.Sprintf("s3.buckets[%d]", i), "%q is not a bucket's name; give the name alone, without s3:// or a path", bucket)
	}
	v.longEnough("s3.stall_timeout", s.StallTimeout)
	for i, settings := range s.PerBucket {
		path := fmt.Sprintf("s3.per_bucket[%d]", i)
		v.Require(s.Allow(settings.Bucket) == nil, path+".bucket", "%q is not in s3.buckets", settings.Bucket)
		repeated := slices.ContainsFunc(s.PerBucket[:i], func(b BucketSettings) bool { return b.Bucket == settings.Bucket })
		v.Require(!repeated, path+".bucket", "%q has an earlier entry; join them", settings.Bucket)
		key, err := base64.StdEncoding.DecodeString(settings.SSECKey)
		v.Require(settings.SSECKey == "" || err == nil && len(key) == 32, path+".sse_c_key", "is not 32 bytes in base64")
	}
}

func (v *validator) streams(c *Config) {
	v.name("events.stream", c.Events.Stream)
	v.name("events.consumer", c.Events.Consumer)
	v.name("output.stream", c.Output.Stream)
	v.name("dead_letters.stream", c.DeadLetters.Stream)
	v.Require(c.Output.Stream != c.Events.Stream, "output.stream", "is also the events stream; use a stream of its own")
	v.Require(c.DeadLetters.Stream != c.Events.Stream && c.DeadLetters.Stream != c.Output.Stream, "dead_letters.stream", "is already in use; use a stream of its own")
	v.Require(subjectPattern.MatchString(c.Events.Subject), "events.subject", "%q is not a subject; use one such as files.>", c.Events.Subject)
	v.prefix("output.prefix", c.Output.Prefix)
	v.prefix("dead_letters.prefix", c.DeadLetters.Prefix)
	v.longEnough("events.ack_wait", c.Events.AckWait)
	if c.Output.MaxAge != 0 {
		v.longEnough("output.max_age", c.Output.MaxAge)
	}
	v.OneOf("output.compression", c.Output.Compression, "none", "lz4", "zstd")
	queue := c.Events.SQS.QueueURL
	v.Require(queue == "" || isURL(queue, "http", "https"), "events.sqs.queue_url", "is not a URL such as https://sqs.eu-west-1.amazonaws.com/123456789012/files")
	v.globs("events.ignore", c.Events.Ignore)
	v.globs("events.temporary", c.Events.Temporary)
}

func (v *validator) parser(path string, parser settings.Parser) {
	for _, p := range parse.Validate(parser) {
		v.Add(path+"."+p.Key, "%s", p.Message)
	}
}

func (v *validator) feed(c *Config, i int) {
	feed := &c.Feeds[i]
	path := fmt.Sprintf("feeds[%d]", i)
	v.name(path+".name", feed.Name)
	taken := slices.ContainsFunc(c.Feeds[:i], func(f Feed) bool { return f.Name == feed.Name })
	v.Require(!taken, path+".name", "%q names an earlier feed; join their patterns as {a,b}, or rename one", feed.Name)
	v.glob(path+".match", feed.Match)
	v.Require(feed.Bucket == "" || c.S3.Allow(feed.Bucket) == nil, path+".bucket", "%q is not in s3.buckets", feed.Bucket)
	v.UnsetOrOneOf(path+".on_overwrite", feed.OnOverwrite, "replace", "keep")
	v.UnsetOrOneOf(path+".on_delete", feed.OnDelete, "keep", "retract")
	v.Require(!feed.Retracts() || !feed.KeepsVersions(), path+".on_delete", "cannot retract where `on_overwrite` is keep; remove one of them, and erase objects with `worker forget`")
	v.UnsetOrOneOf(path+".on_new_column", feed.OnNewColumn, AddNewColumns, RescueNewColumns, FailNewColumns)
	v.addedColumns(path+".add_columns", feed.AddColumns)

	parser, defined := c.Parsers[feed.Parser]
	v.Require(defined || feed.Parser == "", path+".parser", "there is no parser %q; define it under parsers", feed.Parser)
	v.Require(!feed.hasInstrument() || parser.Readings != nil, path+".instrument", "needs a parser with `readings`; add that, or remove the instrument")
	feed.Settings = feed.override(parser)

	// The parser's own problems are reported where it is defined.
	inherited := parse.Validate(parser)
	for _, p := range parse.Validate(feed.Settings) {
		if !slices.Contains(inherited, p) {
			v.Add(path+"."+strings.TrimPrefix(p.Key, "readings."), "%s", p.Message)
		}
	}
}
