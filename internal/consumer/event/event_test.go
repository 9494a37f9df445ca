package event

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func record(source, name, object string) string {
	return fmt.Sprintf(`{"eventSource":%q,"eventName":%q,"s3":{"bucket":{"name":"b"},"object":%s}}`, source, name, object)
}

func TestParse(t *testing.T) {
	put := record("aws:s3", "ObjectCreated:Put", `{"key":"a+b%2B%C3%A9.csv","eTag":"e","versionId":"v"}`)
	records, named := `{"Records":[`+put+`]}`, []Object{{Bucket: "b", Key: "a b+é.csv", ETag: "e", Version: "v"}}
	deletion := []Object{{Bucket: "b", Key: "a", Deleted: true}}
	bridged := `{"version":"0","source":"aws.s3","detail-type":%q,"detail":{"bucket":{"name":"b"},"object":{"key":"a+b","etag":"e","version-id":"v"}}}`
	for _, tt := range []struct {
		name, body string
		want       []Object
		fault      string
	}{
		{"a native key is taken as it is", `{"bucket":"b","key":"a+b%20","etag":"\"e\"","version":"null"}`, []Object{{Bucket: "b", Key: "a+b%20", ETag: "e", Null: true}}, ""},
		{"a sender may add fields", `{"type":7,"message":{},"bucket":"b","key":"a"}`, []Object{{Bucket: "b", Key: "a"}}, ""},
		{"AWS keys are form-encoded", records, named, ""},
		{"SNS wraps the event in a string", fmt.Sprintf(`{"Type":"Notification","Message":%q}`, records), named, ""},
		{"CloudEvents may hold one record", `{"specversion":"1.0","type":"put","data":` + put + `}`, named, ""},
		{"CloudEvents may hold base64", `{"specversion":"1.0","data_base64":"` + base64.StdEncoding.EncodeToString([]byte(records)) + `"}`, named, ""},
		{"MinIO's outer key is not the object's", `{"EventName":"s3:ObjectCreated:Put","Key":"b/d/a","Records":[` +
			record("minio:s3", "s3:ObjectCreated:Put", `{"key":"d%2Fa"}`) + `]}`, []Object{{Bucket: "b", Key: "d/a"}}, ""},
		{"Ceph keys are not encoded", `{"Records":[` + record("ceph:s3", "ObjectCreated:Put", `{"key":"a+100%","etag":"e"}`) + `]}`,
			[]Object{{Bucket: "b", Key: "a+100%", ETag: "e"}}, ""},
		{"EventBridge keys may be either", fmt.Sprintf(bridged, "Object Created"), []Object{{Bucket: "b", Key: "a+b", DecodedKey: "a b", ETag: "e", Version: "v"}}, ""},
		{"an EventBridge deletion names both", fmt.Sprintf(bridged, "Object Deleted"),
			[]Object{{Bucket: "b", Key: "a+b", Deleted: true}, {Bucket: "b", Key: "a b", Deleted: true}}, ""},
		{"a deletion names no content", record("aws:s3", "ObjectRemoved:DeleteMarkerCreated", `{"key":"a","versionId":"v"}`), deletion, ""},
		{"a restore names its object", record("aws:s3", "ObjectRestore:Completed", `{"key":"a"}`), []Object{{Bucket: "b", Key: "a"}}, ""},
		{"but not before it is done", record("aws:s3", "ObjectRestore:Post", `{"key":"a"}`), nil, ""},
		{"a native deletion", `{"bucket":"b","key":"a","deleted":true}`, deletion, ""},
		{"an expiry at AWS is none", record("aws:s3", "LifecycleExpiration:Delete", `{"key":"a"}`), nil, ""},
		{"nor through EventBridge", strings.Replace(fmt.Sprintf(bridged, "Object Deleted"), `"detail":{`, `"detail":{"reason":"Lifecycle Expiration",`, 1), nil, ""},
		{"nor at Ceph", record("ceph:s3", "ObjectLifecycle:Expiration:Current", `{"key":"a"}`), nil, ""},
		{"nor at MinIO", `{"source":{"userAgent":"Internal: [ILM-Expiry]"},` + record("minio:s3", "s3:ObjectRemoved:Delete", `{"key":"a"}`)[1:], nil, ""},
		{"a test event names nothing", `{"Event":"s3:TestEvent","Bucket":"b"}`, nil, ""},
		{"a bad record does not hide a good one", `{"Records":[` + record("aws:s3", "ObjectCreated:Put", `{"key":"%zz"}`) + `,` + put + `]}`, named, "record 1"},
		{"not JSON", `a.csv`, nil, "not a JSON notification"},
		{"no known form", `{"path":"a"}`, nil, "no known form"},
		{"an empty key", `{"bucket":"b","key":""}`, nil, "both a bucket and a key"},
		{"a bucket that is no string", `{"bucket":{},"key":"a"}`, nil, "must be strings"},
		{"an overlong key", `{"bucket":"b","key":"` + strings.Repeat("a", 1025) + `"}`, nil, "longer than S3 allows"},
		{"a key that is not UTF-8", record("aws:s3", "ObjectCreated:Put", `{"key":"%ff"}`), nil, "not UTF-8"},
		{"endless envelopes", strings.Repeat(`{"specversion":"1","data":`, 9) + put + strings.Repeat("}", 9), nil, "too many envelopes"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := Parse([]byte(tt.body))
			if !reflect.DeepEqual(got, tt.want) || (err != nil) != (tt.fault != "") || !strings.Contains(fmt.Sprint(err), tt.fault) {
				t.Errorf("got %+v, %v; want %+v, %q", got, err, tt.want, tt.fault)
			}
		})
	}
}
