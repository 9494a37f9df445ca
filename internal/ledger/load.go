package ledger

import (
	"cmp"
	"slices"
	"time"

	"arrowfeed/feed/wire"
)

// Running is the State of a load that has not ended. The others are wire.EndOK and wire.EndFailed.
const Running = "running"

// Object is a key of a bucket, as one feed sees it.
type Object struct {
	Feed   string `json:"feed"`
	Bucket string `json:"bucket"`
	Key    string `json:"key"`
}

// Source is the object's s3:// address.
func (o Object) Source() string { return wire.Source(o.Bucket, o.Key) }

func (o Object) key(kind, last string) string {
	return kind + "." + o.Feed + "." + Digest(o.Bucket, o.Key) + "." + last
}

// Content tells one version of an object from another.
type Content struct {
	ETag    string `json:"etag"`
	Version string `json:"version,omitempty"`
}

// Load is one pass over one version of an object. Generation 0 means that there has been none.
type Load struct {
	Object
	Content
	ID         string    `json:"id"`
	Generation int       `json:"generation"`
	Subject    string    `json:"subject"`
	Size       int64     `json:"size"`
	Started    time.Time `json:"started"`
	// Seen is a time before S3 was found to hold the content.
	Seen     time.Time `json:"seen,omitzero"`
	Replayed bool      `json:"replayed,omitempty"`
	// EarlierReplay is the LastReplay of the load before.
	EarlierReplay int `json:"earlier_replay,omitempty"`
	// Forced says that an operator has vouched for the content, however little it is like what it replaces.
	Forced bool `json:"forced,omitempty"`

	// Alias is the latest other content that was found to have the same bytes, in a feed that keeps versions.
	Alias Content `json:"alias,omitzero"`

	// Withdrawn says why a load reads nothing and has no ETag: it only takes back the rows of those that it follows.
	Withdrawn string `json:"withdrawn,omitempty"`

	// Forgotten has the ETags of the object that are never to be loaded again. Each load passes them on.
	Forgotten []string `json:"forgotten,omitempty"`

	// Settings is a digest of the parser's settings and version.
	Settings string `json:"settings"`
	// Memory is the version of the feed's schema at the claim. Every attempt opens
	// the file with it, whichever version the Plan comes to name.
	Memory int `json:"memory,omitempty"`
	// Follows is the last ok load, which this one replaces or continues.
	Follows Predecessor `json:"follows,omitzero"`
	Plan

	// Attempts holds the latest few.
	Attempts []Attempt `json:"attempts"`
	// Deaths counts the attempts that vanished since Progress, the load's last message, was stored.
	Deaths   int    `json:"deaths,omitempty"`
	Progress uint64 `json:"progress,omitempty"`

	State string `json:"state"`
	Ending
	// Purged says that the load's messages were removed on purpose.
	Purged bool `json:"purged,omitempty"`
	// Erased says that its record has also lost all that was quoted from its file.
	Erased bool `json:"erased,omitempty"`

	key      string
	revision uint64
}

// Predecessor names an earlier load of the same object.
type Predecessor struct {
	Generation int    `json:"generation"`
	ID         string `json:"id"`
}

// Plan is what shapes a load's rows besides its content and settings. It
// changes at most once, and before anything is published.
type Plan struct {
	Settled       bool `json:"settled,omitempty"`
	SchemaVersion int  `json:"schema_version,omitempty"`
	// Continues says that the file's first Skipped rows are those of the loads before.
	Continues bool  `json:"continues,omitempty"`
	Skipped   int64 `json:"skipped,omitempty"`
}

// Attempt is one worker's turn at a load.
type Attempt struct {
	ID      string    `json:"id"`
	Worker  string    `json:"worker"`
	Event   string    `json:"event"`
	Started time.Time `json:"started"`
	// Alive is when a long attempt last showed that it had not died.
	Alive time.Time `json:"alive,omitzero"`
	// Waited says that it met an outage or was taken for dead in error, and Left why it stopped of its own accord.
	Waited bool   `json:"waited,omitempty"`
	Left   string `json:"left,omitempty"`
}

// Excused reports whether the attempt's silence is not to be counted as a death.
func (a Attempt) Excused() bool { return a.Waited || a.Left != "" }

// Ending is what is known once a load's end message is stored.
type Ending struct {
	Finished time.Time   `json:"finished,omitzero"`
	Report   wire.Report `json:"report,omitzero"`
	// Unread marks a failure that says nothing about the content, so the next event tries it again.
	Unread      bool   `json:"unread,omitempty"`
	EndSequence uint64 `json:"end_sequence,omitempty"`
	// OneMessage says that the end message holds all the rows.
	OneMessage bool   `json:"one_message,omitempty"`
	SchemaID   string `json:"schema_id,omitempty"`
	// Hash is the SHA-256 of the object, in a feed that keeps versions. It can be added after the end.
	Hash string `json:"hash,omitempty"`
	// Outline is that of the last file with rows, up to this one. It is nil if the worker that recorded the end did not know it.
	Outline *Outline `json:"outline,omitempty"`
	// Lineage is nil unless the load continues another, and the worker that recorded the end had read the file.
	Lineage *Lineage `json:"lineage,omitempty"`
	// EndRevision orders endings for cursors. It is the revision that first recorded this one.
	EndRevision uint64 `json:"end_revision,omitempty"`
}

// LastOK names this load if it ended ok, and otherwise the one that it follows.
func (l Load) LastOK() Predecessor {
	if l.State == wire.EndOK {
		return Predecessor{l.Generation, l.ID}
	}
	return l.Follows
}

// Withdraws reports whether the load is a withdrawal that has ended ok. It goes by the ETag, which workers of every release keep.
func (l Load) Withdraws() bool { return l.State == wire.EndOK && l.ETag == "" }

// Stands reports whether the load has read its file and ended ok.
func (l Load) Stands() bool { return l.State == wire.EndOK && !l.Withdraws() }

// LastReplay is the generation of the latest replay up to this load, not counting one that left the file unread.
func (l Load) LastReplay() int {
	if l.Replayed && !l.Unread {
		return l.Generation
	}
	return l.EarlierReplay
}

// Knows reports whether an object's last load stands for the content with an ETag, so that there is nothing to load.
func (l Load) Knows(etag string) bool {
	return etag != "" && !l.Unread && (etag == l.ETag || etag == l.Alias.ETag || slices.Contains(l.Forgotten, etag))
}

// File identifies the object and its content, and so is the same for every load of them.
func (l Load) File() string { return Digest(l.Source(), l.ETag) }

// ClaimedBy returns a new load with its first attempt.
func (l Load) ClaimedBy(first Attempt) Load {
	l.Started = first.Started
	l.Attempts = []Attempt{first}
	return l
}

// Claimant is the earliest attempt that is still listed.
func (l Load) Claimant() Attempt {
	if len(l.Attempts) == 0 {
		return Attempt{}
	}
	return l.Attempts[0]
}

// Owner is the latest attempt.
func (l Load) Owner() Attempt {
	if len(l.Attempts) == 0 {
		return Attempt{}
	}
	return l.Attempts[len(l.Attempts)-1]
}

// Headers is what the load's messages say of it.
func (l Load) Headers() wire.Load {
	headers := wire.Load{Source: l.Source(), Generation: l.Generation}
	if l.Continues {
		headers.Continues = l.Follows.ID
	} else {
		headers.Replaces = l.Follows.ID
	}
	return headers
}

func (l Load) storedAt(key string, revision uint64) Load {
	l.key, l.revision = key, revision
	if l.Generation > 0 && l.State != Running {
		l.EndRevision = cmp.Or(l.EndRevision, revision)
	}
	return l
}
