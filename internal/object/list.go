package object

import (
	"context"
	"errors"
	"iter"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"arrowfeed/internal/retry"
)

// Listed is what a listing says of an object.
type Listed struct {
	Info
	Modified time.Time
	// Archived says that it cannot be read until it is restored, as far as the listing tells.
	Archived bool
}

// List yields the objects under a prefix, a page at a time. An error is the last thing that it yields.
func (s *Store) List(ctx context.Context, bucket, prefix string) iter.Seq2[[]Listed, error] {
	return func(yield func([]Listed, error) bool) {
		pages := s3.NewListObjectsV2Paginator(lister{s}, &s3.ListObjectsV2Input{
			Bucket: &bucket, Prefix: optional(prefix),
			EncodingType:             types.EncodingTypeUrl, // XML cannot hold every character that a key can
			OptionalObjectAttributes: []types.OptionalObjectAttributes{types.OptionalObjectAttributesRestoreStatus},
		})
		for pages.HasMorePages() {
			var objects []Listed
			list := func(ctx context.Context) error {
				page, err := pages.NextPage(ctx)
				if err != nil {
					return err
				}
				for _, entry := range page.Contents {
					ref := Ref{Bucket: bucket, Key: decodeKey(entry.Key, page.EncodingType)}
					objects = append(objects, Listed{describe(ref, entry.ETag, nil, entry.Size), aws.ToTime(entry.LastModified), isArchived(entry)})
				}
				return nil
			}
			err := s.waiter.Retry(ctx, reachS3, func() error { return s.timed(ctx, list) })
			if !yield(objects, err) || err != nil {
				return
			}
		}
	}
}

type lister struct{ *Store }

func (l lister) ListObjectsV2(ctx context.Context, input *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	return send(ctx, l.buckets, *input.Bucket, l.client.ListObjectsV2, input)
}

// decodeKey goes by the answer, since a store that does not know the encoding sends keys as they are.
func decodeKey(key *string, encoding types.EncodingType) string {
	if decoded, err := url.QueryUnescape(aws.ToString(key)); err == nil && encoding == types.EncodingTypeUrl {
		return decoded
	}
	return aws.ToString(key)
}

func isArchived(entry types.Object) bool {
	cold := entry.StorageClass == types.ObjectStorageClassGlacier || entry.StorageClass == types.ObjectStorageClassDeepArchive
	restored := entry.RestoreStatus != nil && !aws.ToBool(entry.RestoreStatus.IsRestoreInProgress)
	return cold && !restored
}

// Readable asks once for an object's first byte.
func (s *Store) Readable(ctx context.Context, ref Ref) bool {
	err := retry.Cause(s.peek(ctx, Ref{Bucket: ref.Bucket, Key: ref.Key}))
	return err == nil || errors.Is(err, ErrChanged) // the latter for an empty object
}

// Versions lists up to so many of a key's versions, newest first, but for delete markers. It lists none if they cannot be had at once.
func (s *Store) Versions(ctx context.Context, ref Ref, most int32) (versions []Info, whole bool) {
	var page *s3.ListObjectVersionsOutput
	err := s.timed(ctx, func(ctx context.Context) (err error) {
		page, err = send(ctx, s.buckets, ref.Bucket, s.client.ListObjectVersions, &s3.ListObjectVersionsInput{Bucket: &ref.Bucket, Prefix: &ref.Key, MaxKeys: &most, EncodingType: types.EncodingTypeUrl})
		return err
	})
	if err != nil {
		return nil, false
	}
	for _, listed := range page.Versions {
		if decodeKey(listed.Key, page.EncodingType) == ref.Key {
			versions = append(versions, describe(ref, listed.ETag, listed.VersionId, listed.Size))
		}
	}
	// A key comes before all others that start with it.
	return versions, len(versions) > 0 && decodeKey(page.NextKeyMarker, page.EncodingType) != ref.Key
}
