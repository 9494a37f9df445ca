// Package event turns notifications into references to objects.
//
// It reads arrowfeed's own form and those of AWS S3, SNS, EventBridge, MinIO,
// Ceph and CloudEvents. An event is only a hint to look at a key.
package event

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

const (
	maxKeyBytes    = 1024
	maxBucketBytes = 255
	maxEnvelopes   = 4
)

// Object is an object that an event names. Its JSON form is the native event.
type Object struct {
	Bucket  string `json:"bucket"`
	Key     string `json:"key"`
	ETag    string `json:"etag,omitempty"`
	Version string `json:"version,omitempty"`
	// Null says that the event names the version "null", and Version is then empty.
	Null bool `json:"-"`
	// Deleted says that someone may have deleted it. Expiry by a lifecycle rule is no deletion.
	Deleted bool `json:"deleted,omitempty"`
	// Replay asks for a new generation of content that has been loaded before.
	Replay *Replay `json:"replay,omitempty"`
	// DecodedKey is set when the sender may or may not have encoded Key.
	DecodedKey string `json:"-"`
}

// Replay is carried out only while the object's last generation is After, so never twice.
type Replay struct {
	After int `json:"after"`
	// Force lets content that was refused as junk replace the key's rows.
	Force bool `json:"force,omitempty"`
	// Feed is the one whose generations After counts, where several share the key.
	Feed string `json:"feed,omitempty"`
}

// notification has the fields of every known form.
type notification struct {
	Bucket  json.RawMessage `json:"bucket"` // the native form; an S3 test event has Bucket too
	Key     *string         `json:"key"`
	ETag    string          `json:"etag"`
	Version json.RawMessage `json:"version"`
	Replay  *Replay         `json:"replay"`
	Deleted bool            `json:"deleted"`

	Records []json.RawMessage `json:"Records"`
	Event   string            `json:"Event"`

	EventName   string                           `json:"eventName"` // one of Records
	EventSource string                           `json:"eventSource"`
	S3          *subject                         `json:"s3"`
	Source      struct{ Host, UserAgent string } `json:"source"` // MinIO's

	Type    string `json:"Type"` // SNS
	Message string `json:"Message"`

	DetailType string   `json:"detail-type"` // EventBridge
	Detail     *subject `json:"detail"`

	SpecVersion string          `json:"specversion"` // CloudEvents
	Data        json.RawMessage `json:"data"`
	DataBase64  []byte          `json:"data_base64"`
}

type subject struct {
	Reason string `json:"reason"` // EventBridge's
	Bucket struct {
		Name string `json:"name"`
	} `json:"bucket"`
	Object struct {
		Key           string `json:"key"`
		ETag          string `json:"etag"`
		Version       string `json:"versionId"`
		BridgeVersion string `json:"version-id"`
	} `json:"object"`
}

func (s *subject) object() Object {
	return Object{Bucket: s.Bucket.Name, Key: s.Object.Key, ETag: s.Object.ETag, Version: cmp.Or(s.Object.Version, s.Object.BridgeVersion)}
}

// Parse returns the objects that an event says were created, restored or deleted. Test events and
// expiries name none. When some records are malformed, it returns the objects
// of the others together with the error.
func Parse(body []byte) ([]Object, error) { return parse(body, maxEnvelopes) }

func parse(body []byte, envelopes int) ([]Object, error) {
	if envelopes == 0 {
		return nil, errors.New("the event is wrapped in too many envelopes")
	}
	var n notification
	// A field that one form uses may be another sender's own, of any type. The rest are still decoded.
	err := json.Unmarshal(body, &n)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return nil, fmt.Errorf(`the event is not a JSON notification (%w); send {"bucket":"…","key":"…"}`, err)
	}
	switch {
	case n.Records != nil:
		return parseRecords(n.Records, envelopes-1)
	case n.S3 != nil:
		return n.record()
	case n.Event == "s3:TestEvent", n.Type == "SubscriptionConfirmation", n.Type == "UnsubscribeConfirmation":
		return nil, nil
	case n.SpecVersion != "" && n.DataBase64 != nil:
		return parse(n.DataBase64, envelopes-1)
	case n.SpecVersion != "":
		return parse(n.Data, envelopes-1)
	case n.Type == "Notification":
		return parse([]byte(n.Message), envelopes-1)
	case n.DetailType != "" && n.Detail != nil:
		return n.bridged()
	case n.Key != nil && n.Bucket != nil:
		return n.native()
	}
	return nil, errors.New(`the event is in no known form; send {"bucket":"…","key":"…"} or an S3 notification`)
}

func parseRecords(records []json.RawMessage, envelopes int) (objects []Object, first error) {
	for i, record := range records {
		named, err := parse(record, envelopes)
		objects = append(objects, named...)
		if err != nil && first == nil {
			first = fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	return objects, first
}

func (n notification) native() ([]Object, error) {
	object := Object{Key: *n.Key, ETag: n.ETag, Replay: n.Replay}
	err := json.Unmarshal(n.Bucket, &object.Bucket)
	if err == nil && n.Version != nil {
		err = json.Unmarshal(n.Version, &object.Version)
	}
	if err != nil {
		return nil, errors.New("the event's bucket and version must be strings")
	}
	if n.Deleted {
		return deleted(object), nil
	}
	return checked(object)
}

func (n notification) record() ([]Object, error) {
	kind, _, _ := strings.Cut(strings.TrimPrefix(n.EventName, "s3:"), ":")
	// AWS and Ceph give an expiry a name of its own, and MinIO a sender.
	expired := strings.Contains(strings.ToLower(n.Source.Host+n.Source.UserAgent), "[ilm-")
	isDeletion := kind == "ObjectRemoved" && !expired && !strings.HasSuffix(n.EventName, ":NoOP")
	// A record without a name is taken as a creation: looking at a key does no harm.
	isArrival := kind == "" || strings.HasPrefix(kind, "ObjectCreated") || strings.HasSuffix(n.EventName, "ObjectRestore:Completed")
	if !isArrival && !isDeletion {
		return nil, nil
	}
	object := n.S3.object()
	if n.EventSource != "ceph:s3" {
		key, err := url.QueryUnescape(object.Key)
		if err != nil {
			return nil, fmt.Errorf("the notification's key is not URL-encoded: %w", err)
		}
		object.Key = key
	}
	if isDeletion {
		return deleted(object), nil
	}
	return checked(object)
}

func (n notification) bridged() ([]Object, error) {
	isDeletion := n.DetailType == "Object Deleted" && n.Detail.Reason != "Lifecycle Expiration"
	if n.DetailType != "Object Created" && n.DetailType != "Object Restore Completed" && !isDeletion {
		return nil, nil
	}
	object := n.Detail.object()
	if decoded, err := url.QueryUnescape(object.Key); err == nil && decoded != object.Key && utf8.ValidString(decoded) {
		object.DecodedKey = decoded
	}
	if isDeletion {
		return deleted(object), nil
	}
	return checked(object)
}

// deleted names a key in each spelling that it may have, since the store cannot be asked which one is gone.
// A key that cannot be checked was never loaded.
func deleted(object Object) (objects []Object) {
	for _, key := range []string{object.Key, object.DecodedKey} {
		named, _ := checked(Object{Bucket: object.Bucket, Key: key, Deleted: true})
		objects = append(objects, named...)
	}
	return objects
}

func (o Object) isOversize() bool {
	return len(o.Key) > maxKeyBytes || len(o.Bucket) > maxBucketBytes || len(o.Version)+len(o.ETag) > 2*maxKeyBytes
}

func checked(object Object) ([]Object, error) {
	switch {
	case object.Bucket == "" || object.Key == "":
		return nil, errors.New("the event must name both a bucket and a key")
	case object.isOversize():
		return nil, fmt.Errorf("the event has a name that is longer than S3 allows; a key has at most %d bytes", maxKeyBytes)
	case !utf8.ValidString(object.Key):
		return nil, errors.New("the event's key is not UTF-8; rename the object")
	}
	object.ETag = strings.Trim(object.ETag, `"`)
	if object.Version == "null" {
		object.Version, object.Null = "", true
	}
	return []Object{object}, nil
}
