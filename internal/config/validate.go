package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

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

type validator struct{ *decoder }

// require reports a problem at the line of the key, or of the nearest key above it that the file has.
func (v validator) require(ok bool, path, format string, args ...any) {
	if ok {
		return
	}
	at := path
	for at != "" && v.lines[at] == 0 {
		at = at[:max(strings.LastIndexAny(at, ".["), 0)]
	}
	v.add(Problem{max(v.lines[at], 1), path, fmt.Sprintf(format, args...)})
}

func (v validator) name(path, name string) {
	v.require(namePattern.MatchString(name) && len(name) <= 64, path, "%q is not a usable name; use up to 64 letters, digits, - and _, starting with a letter or digit", name)
}

func (v validator) oneOf(path, value string, allowed ...string) {
	v.require(slices.Contains(allowed, value), path, "%q is not one of %s", value, strings.Join(allowed, ", "))
}

func (v validator) glob(path, pattern string) {
	v.require(doublestar.ValidatePattern(pattern), path, "%q is not a valid pattern; close its brackets and braces", pattern)
}

func (v validator) check(c *Config) {
	v.nats(c.NATS)
	v.s3(c.S3)
	v.streams(c)
	v.require(c.Replicas >= 1 && c.Replicas <= 5, "replicas", "%d is out of range; use 1 to 5", c.Replicas)
	v.require(c.Concurrency >= 1 && c.Concurrency <= 4096, "concurrency", "%d is out of range; use 1 to 4096", c.Concurrency)
	v.require(c.Memory.Size >= 64<<20, "memory", "is too little; use 64MiB or more")
	v.oneOf("log.format", c.Log.Format, "json", "text")
	_, _, err := net.SplitHostPort(c.HTTP.Addr)
	v.require(err == nil || c.HTTP.Addr == "", "http.addr", `%q is not an address; use one such as 127.0.0.1:9090 or :9090, or "" for none`, c.HTTP.Addr)
	for _, name := range slices.Sorted(maps.Keys(c.Parsers)) {
		v.parser("parsers."+name, c.Parsers[name])
	}
	for i := range c.Feeds {
		v.feed(c, i)
	}
}

func (v validator) nats(n NATS) {
	for address := range strings.SplitSeq(n.URL, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		// The message leaves the URL out, because it may hold a password.
		v.require(isURL(address, "nats", "tls", "ws", "wss"), "nats.url", "is not a list of URLs such as nats://host:4222")
	}
	methods := slices.DeleteFunc([]string{n.Credentials, n.NKey, n.Token, n.User}, func(s string) bool { return s == "" })
	v.require(len(methods) <= 1, "nats", "has more than one of credentials, nkey, token and user; keep one")
	v.require(n.Password == "" || n.User != "", "nats.password", "needs nats.user")
	v.require((n.TLS.Cert == "") == (n.TLS.Key == ""), "nats.tls", "needs both cert and key, or neither")
}

func isURL(address string, schemes ...string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && slices.Contains(schemes, parsed.Scheme)
}

func (v validator) s3(s S3) {
	v.require(s.Endpoint == "" || isURL(s.Endpoint, "http", "https") && !strings.Contains(s.Endpoint, "@"), "s3.endpoint",
		"is not a URL such as https://minio.example.com:9000, with no user or password; leave it out for AWS")
	v.require(len(s.Buckets) > 0, "s3.buckets", "is required; list the buckets that the worker may read")
	for i, bucket := range s.Buckets {
		v.require(bucketPattern.MatchString(bucket), fmt.Sprintf("s3.buckets[%d]", i), "%q is not a bucket's name; give the name alone, without s3:// or a path", bucket)
	}
	v.require(s.StallTimeout >= 100*time.Millisecond, "s3.stall_timeout", "is too short; use 100ms or more")
}

func (v validator) streams(c *Config) {
	v.name("events.stream", c.Events.Stream)
	v.name("events.consumer", c.Events.Consumer)
	v.name("output.stream", c.Output.Stream)
	v.name("dead_letters.stream", c.DeadLetters.Stream)
	v.require(c.Output.Stream != c.Events.Stream, "output.stream", "is also the events stream; use a stream of its own")
	v.require(c.DeadLetters.Stream != c.Events.Stream && c.DeadLetters.Stream != c.Output.Stream, "dead_letters.stream", "is already in use; use a stream of its own")
	v.require(subjectPattern.MatchString(c.Events.Subject), "events.subject", "%q is not a subject; use one such as files.>", c.Events.Subject)
	const notPrefix = "%q is not a subject prefix; use words joined by dots, with no wildcard"
	v.require(prefixPattern.MatchString(c.Output.Prefix), "output.prefix", notPrefix, c.Output.Prefix)
	v.require(prefixPattern.MatchString(c.DeadLetters.Prefix), "dead_letters.prefix", notPrefix, c.DeadLetters.Prefix)
	v.require(c.Events.AckWait >= 100*time.Millisecond, "events.ack_wait", "is too short; use 100ms or more")
	v.require(c.Output.MaxAge == 0 || c.Output.MaxAge >= 100*time.Millisecond, "output.max_age", "is too short; use 100ms or more")
	v.oneOf("output.compression", c.Output.Compression, "none", "lz4", "zstd")
	for i, pattern := range c.Events.Ignore {
		v.glob(fmt.Sprintf("events.ignore[%d]", i), pattern)
	}
}

func (v validator) parser(path string, parser settings.Parser) {
	for _, problem := range parse.Validate(parser) {
		v.require(false, path+"."+problem.Key, "%s", problem.Message)
	}
}

// feed also works out the feed's Settings.
func (v validator) feed(c *Config, i int) {
	feed, path := &c.Feeds[i], fmt.Sprintf("feeds[%d]", i)
	v.name(path+".name", feed.Name)
	v.require(!slices.ContainsFunc(c.Feeds[:i], func(f Feed) bool { return f.Name == feed.Name }), path+".name",
		"%q names an earlier feed; join their patterns as {a,b}, or rename one", feed.Name)
	v.glob(path+".match", feed.Match)
	v.require(feed.Bucket == "" || c.S3.Allow(feed.Bucket) == nil, path+".bucket", "%q is not in s3.buckets", feed.Bucket)
	v.oneOf(path+".on_overwrite", cmp.Or(feed.OnOverwrite, "replace"), "replace", "keep")

	parser, defined := c.Parsers[feed.Parser]
	v.require(defined || feed.Parser == "", path+".parser", "there is no parser %q; define it under parsers", feed.Parser)
	inherited := parse.Validate(parser)
	parser.Timezone = cmp.Or(feed.Timezone, parser.Timezone)
	if feed.Instrument != (settings.Instrument{}) {
		v.require(parser.Readings != nil, path+".instrument", "needs a parser with `readings`; add that, or remove the instrument")
		if parser.Readings != nil {
			readings := *parser.Readings
			readings.Instrument, parser.Readings = feed.Instrument, &readings
		}
	}
	for _, problem := range parse.Validate(parser) {
		v.require(slices.Contains(inherited, problem), path+"."+strings.TrimPrefix(problem.Key, "readings."), "%s", problem.Message)
	}
	feed.Settings = parser
}
