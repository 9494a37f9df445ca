// Package object reads one version of one S3 object as a stream.
//
// A cut or stalled body is resumed where it stopped. No reader ever returns
// bytes of two versions, which is ErrChanged, or ends before its object does.
//
// A Waiter without Patience is a worker's, which has other objects to get on
// with. There, an object that keeps failing is an UnavailableError after a
// brief try, and only List waits out an outage.
package object

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"arrowfeed/internal/retry"
)

// DefaultReadAhead is the memory for parallel reads that serves one large object at full speed.
const DefaultReadAhead = partsPerObject * partBytes

// Options say how to reach a store. Credentials come from the SDK's chain.
type Options struct {
	Endpoint, Region string
	PathStyle        bool
	CA               string
	StallTimeout     time.Duration
	Anonymous        bool
	Buckets          map[string]BucketOptions
}

// Store is an object store.
type Store struct {
	client  *s3.Client
	buckets *buckets
	waiter  *retry.Waiter
	stall   time.Duration
	parts   *partPool
	large   atomic.Int32 // open readers of large objects
	health  *health      // nil for a command
}

// NewStore prepares a client; it sends nothing. All parallel reads share readAhead bytes.
func NewStore(ctx context.Context, cfg Options, waiter *retry.Waiter, readAhead int64) (*Store, error) {
	options := []func(*awsconfig.LoadOptions) error{
		awsconfig.WithRegion(cfg.Region),
		awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
			t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 256
		})),
	}
	if cfg.Anonymous {
		options = append(options, awsconfig.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	if cfg.CA != "" {
		roots, err := os.ReadFile(cfg.CA)
		if err != nil {
			return nil, fmt.Errorf("s3.ca: %w", err)
		}
		options = append(options, awsconfig.WithCustomCABundle(bytes.NewReader(roots)))
	}
	sdk, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the S3 client: %w", err)
	}
	client := s3.NewFromConfig(sdk, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UsePathStyle = cfg.PathStyle
		o.BaseEndpoint = cmp.Or(optional(cfg.Endpoint), o.BaseEndpoint)
		if !cfg.Anonymous {
			o.Credentials = opaqueCredentials{o.Credentials}
		}
		o.Retryer = aws.NopRetryer{}
		// Some stores send the whole object's checksum with a part of it.
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.APIOptions = append(o.APIOptions, unsignAcceptEncoding)
	})
	s := &Store{client: client, buckets: &buckets{options: cfg.Buckets}, waiter: waiter, stall: cfg.StallTimeout, parts: newPartPool(readAhead)}
	if waiter.Patience == 0 {
		s.health = newHealth(func(b *bucket) { go s.watch(ctx, b) })
	}
	return s, nil
}

// unsignAcceptEncoding has the SDK set that header after signing, because GCS alters it before it checks the signature.
func unsignAcceptEncoding(stack *middleware.Stack) error {
	setter, err := stack.Finalize.Remove("DisableAcceptEncodingGzip")
	if err != nil {
		return err
	}
	return stack.Finalize.Add(setter, middleware.After)
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// timed makes one request that has no body to stream.
func (s *Store) timed(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.stall)
	defer cancel()
	err := request(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errStalled
	}
	return classify(err)
}

func (s *Store) head(ctx context.Context, ref Ref) (head *s3.HeadObjectOutput, err error) {
	err = s.timed(ctx, func(ctx context.Context) error {
		input := &s3.HeadObjectInput{Bucket: &ref.Bucket, Key: &ref.Key, VersionId: ref.versionID()}
		input.SSECustomerAlgorithm, input.SSECustomerKey, input.SSECustomerKeyMD5 = s.buckets.customerKey(ref.Bucket)
		head, err = send(ctx, s.buckets, ref.Bucket, s.client.HeadObject, input)
		return err
	})
	return head, err
}

// Stat describes what the store holds now, or the version that ref names.
func (s *Store) Stat(ctx context.Context, ref Ref) (info Info, err error) {
	err = s.ask(ctx, ref, func() error {
		head, err := s.head(ctx, ref)
		if errors.Is(retry.Cause(err), errBadRequest) { // only a GET says why, such as that a token has expired
			err = cmp.Or(s.peek(ctx, ref), err)
		}
		if err == nil {
			info = describe(ref, head.ETag, head.VersionId, head.ContentLength)
		}
		return err
	})
	if err != nil || info.Size > 0 {
		return info, err
	}
	// Some stores answer HEAD with no length, and some proxies with 0, whatever the object holds.
	body, err := s.Open(ctx, Ref{Bucket: ref.Bucket, Key: ref.Key, Version: ref.Version, Null: ref.Null})
	if err != nil {
		return Info{}, err
	}
	return body.Info, body.Close()
}

// Absence returns ErrNotFound only if the bucket is there and has no such key. HEAD does not tell the two apart.
func (s *Store) Absence(ctx context.Context, ref Ref) error {
	err := s.ask(ctx, ref, func() error { return s.peek(ctx, ref) })
	if errors.Is(err, errNoBucket) {
		return fmt.Errorf("%w: the bucket does not exist; check s3.endpoint", ErrRefused)
	}
	return err
}

// Ping returns an error if the store is down. A refusal shows that it is up.
func (s *Store) Ping(ctx context.Context, bucket string) error {
	if _, err := send(ctx, s.buckets, bucket, s.client.HeadBucket, &s3.HeadBucketInput{Bucket: &bucket}); refusal(err) == nil {
		return err
	}
	return nil
}
