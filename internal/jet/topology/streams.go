package topology

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// faults collects the reasons to refuse a stream or a consumer.
type faults []string

func (f *faults) unless(ok bool, format string, args ...any) {
	if !ok {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// stream is one that the worker needs: how it would create it, and what an existing one must be.
type stream struct {
	create jetstream.StreamConfig
	// takes lists subjects that the stream must capture.
	takes   []string
	inspect func(*faults, jetstream.StreamConfig)
	// whenSized is its retention if the account requires a size.
	whenSized jetstream.RetentionPolicy
}

func (s stream) config(replicas int) jetstream.StreamConfig {
	s.create.Replicas = replicas
	s.create.Discard = jetstream.DiscardNew
	return s.create
}

func outputStream(cfg config.Config) stream {
	var loads []string
	for _, feed := range cfg.Feeds {
		loads = append(loads, wire.Subject(cfg.Output.Prefix, feed.Name, "load"))
	}
	return stream{
		create: jetstream.StreamConfig{
			Name: cfg.Output.Stream, Subjects: []string{cfg.Output.Prefix + ".>"},
			MaxAge: cfg.Output.MaxAge, MaxBytes: cmp.Or(int64(cfg.Output.MaxBytes), -1),
		},
		takes: loads, inspect: inspectOutput,
	}
}

// ledgerStream is a key-value bucket, but for direct reads, which a lagging replica may answer.
func ledgerStream(cfg config.Config) stream {
	kv := "$KV." + ledger.Bucket(cfg.Output.Stream)
	return stream{
		create: jetstream.StreamConfig{
			Name: ledger.Stream(cfg.Output.Stream), Subjects: []string{kv + ".>"},
			MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true,
		},
		takes: []string{kv + ".loads"}, inspect: inspectLasting,
	}
}

func deadStream(cfg config.Config) stream {
	var letters []string
	for _, feed := range cfg.Feeds {
		letters = append(letters, cfg.DeadLetters.Prefix+"."+feed.Name)
	}
	return stream{
		// The long window absorbs a letter that is sent again after a crash.
		create: jetstream.StreamConfig{Name: cfg.DeadLetters.Stream, Subjects: []string{cfg.DeadLetters.Prefix + ".>"}, Duplicates: 24 * time.Hour},
		takes:  append(letters, cfg.DeadLetters.Prefix+"."+deadletter.Unrouted), inspect: inspectLasting,
	}
}

// queues are the streams that can be made anew at any time, since no row is stored twice for it.
func queues(cfg config.Config) []stream {
	return []stream{deadStream(cfg), {
		create: jetstream.StreamConfig{Name: cfg.Events.Stream, Subjects: []string{cfg.Events.Subject}},
		// Settled events would otherwise fill it for good.
		whenSized: jetstream.WorkQueuePolicy,
		inspect: func(f *faults, c jetstream.StreamConfig) {
			f.unless(c.Mirror != nil || len(c.Sources) > 0 || overlaps(c, cfg.Events.Subject),
				"it captures nothing on %s; set events.subject to one of its subjects", cfg.Events.Subject)
		},
	}, {
		create: jetstream.StreamConfig{
			Name: cfg.Events.BackfillStream(), Subjects: []string{cfg.Events.BackfillPrefix() + ".>"}, Retention: jetstream.WorkQueuePolicy,
		},
		takes: []string{cfg.Events.BackfillPrefix() + ".feed.object"},
		inspect: func(f *faults, c jetstream.StreamConfig) {
			f.unless(c.Retention == jetstream.WorkQueuePolicy, "it would keep requests that are done, and refuse new ones; use WorkQueue retention")
		},
	}}
}

func overlaps(c jetstream.StreamConfig, subject string) bool {
	return slices.ContainsFunc(c.Subjects, func(captured string) bool { return server.SubjectsCollide(captured, subject) })
}

func (s stream) faults(c jetstream.StreamConfig) faults {
	var f faults
	s.inspect(&f, c)
	if len(s.takes) == 0 {
		return f
	}
	for _, subject := range s.takes {
		if !overlaps(c, subject) {
			f.unless(false, "it does not capture %s; give it the subject %s", subject, s.create.Subjects[0])
			break
		}
	}
	f.unless(!c.NoAck && !c.Sealed, "it does not acknowledge writes; use a stream that is not sealed and has no_ack off")
	f.unless(c.SubjectTransform == nil, "it renames subjects, so messages could not be found again; remove its subject transform")
	return f
}

func inspectRetention(f *faults, c jetstream.StreamConfig) {
	f.unless(c.Retention == jetstream.LimitsPolicy, "its retention is %s, which removes messages once they are read; use Limits retention", c.Retention)
}

func inspectOutput(f *faults, c jetstream.StreamConfig) {
	inspectRetention(f, c)
	f.unless(c.Discard == jetstream.DiscardNew, "its discard policy is DiscardOld, which drops unread rows when it is full; use DiscardNew")
	f.unless(c.MaxMsgsPerSubject <= 0, "it has a per-subject limit of %d messages, which would cut loads short; set max_msgs_per_subject to -1", c.MaxMsgsPerSubject)
}

func inspectLasting(f *faults, c jetstream.StreamConfig) {
	inspectRetention(f, c)
	f.unless(c.MaxAge == 0, "its records expire after %s, and they must never; remove its max_age", c.MaxAge)
	unlimited := c.MaxBytes <= 0 && c.MaxMsgs <= 0
	f.unless(c.Discard == jetstream.DiscardNew || unlimited, "it drops old records when it is full; use DiscardNew")
}

func consumerConfig(cfg config.Config, subject string) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{
		Durable: cfg.Events.Consumer, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: cfg.Events.AckWait,
		MaxDeliver: -1,
		// Events that wait for a retry count as pending, and must not crowd out the others.
		MaxAckPending: -1,
		MaxWaiting:    4096,
	}
}

func consumerFaults(c jetstream.ConsumerConfig) faults {
	var f faults
	f.unless(c.AckPolicy == jetstream.AckExplicitPolicy, "its ack policy is %s, so a crash would lose events; use explicit acks", c.AckPolicy)
	f.unless(c.MaxDeliver <= 0, "it drops an event after %d deliveries, without a dead letter; set max_deliver to -1", c.MaxDeliver)
	f.unless(len(c.BackOff) == 0, "it has a backoff, which overrides ack_wait and retry delays; remove it")
	f.unless(!c.HeadersOnly, "it delivers headers only; turn that off")
	return f
}
