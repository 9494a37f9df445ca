package load

import (
	"cmp"
	"slices"

	"arrowfeed/internal/ledger"
)

// This file has the rules of feeds that keep versions: each changed version is
// loaded or is a dead letter, and the bytes of the version before are no change.

// gap is a version that may have gone unread, with the words of its dead letter.
type gap struct {
	ledger.Content
	reason string
}

const (
	reasonOverwritten = "this version was overwritten before it could be read; have it sent again, and turn on versioning for the bucket"
	reasonUnnamed     = "this version was overwritten before it could be read, and its event does not name it; " +
		"publish an event with its `version`, and have every event carry one"
	reasonUnfinished = "the settings changed while this version was being loaded, and it has been overwritten since; replay it"
	reasonUnmatched  = "an event with no `version` or `etag` found this version loaded for another event, so it is a repeat or an earlier version was skipped; " +
		"publish an event with the `version` of any that is missing, dismiss this letter, and have every event carry one"
)

func unfinished(content ledger.Content) gap {
	if content.Version == "" {
		return gap{content, reasonOverwritten}
	}
	return gap{content, reasonUnfinished}
}

// missed is the version that the event may be about, when a load of what S3 holds does not account for it.
func (s situation) missed(loadOfHeld ledger.Load) gap {
	namesNothing := s.namedContent() == ledger.Content{} && s.named.Replay == nil
	if !s.keepsVersions || !namesNothing || s.held.Version == "" {
		return s.missedByETag()
	}
	// A worker need not be allowed to list versions, so it counts: each such event should find one of its own.
	if s.skippedNone || loadOfHeld.Claimant().Event == s.delivery.Event {
		return gap{}
	}
	return gap{contentOf(s.held), reasonUnmatched}
}

// missedByETag is what the event names, if that was overwritten before it was read for this event or another.
func (s situation) missedByETag() gap {
	if !s.overwritten() {
		return gap{}
	}
	content := ledger.Content{ETag: s.named.ETag}
	load := s.loadOf(content)
	switch {
	case load.Generation > 0 && !load.Unread && !s.replays(load):
		return gap{}
	case s.held.Version == "":
		return gap{content, reasonOverwritten}
	}
	return gap{content, reasonUnnamed}
}

// overwritten reports whether the event names content to keep that S3 cannot be asked for any more.
func (s situation) overwritten() bool {
	namesOther := s.named.ETag != "" && s.named.ETag != s.held.ETag
	byVersion := s.named.Version != "" && s.held.Version != ""
	return s.keepsVersions && namesOther && !byVersion
}

// isOtherVersionOf reports whether a load stands for the held version only as its alias. That version has no rows to replay.
func (s situation) isOtherVersionOf(load ledger.Load) bool {
	return s.keepsVersions && load.Version != "" && s.held.Version != "" && load.Version != s.held.Version
}

// holdsNullAmongVersions reports whether the held content is the version from before versioning, and later ones have been loaded.
func (s situation) holdsNullAmongVersions() bool { return s.held.Null && s.last.Version != "" }

// needsNeighbour reports whether the held content is a version that has no load, beside others that may.
func (s situation) needsNeighbour() bool {
	if !s.keepsVersions || s.held.Version == "" || s.last.Generation == 0 || s.running() {
		return false
	}
	_, same := s.predecessor()
	return !same
}

// twin is the load that the held content is no new data if it repeats. Versions load in any order, so theirs need not be the last.
func (s situation) twin() ledger.Load {
	if s.held.Version != "" || s.holdsNullAmongVersions() {
		return s.neighbour
	}
	return s.last
}

// compareBytes gives the next step in finding whether the held content repeats its twin. It is settled when it does not.
func (s situation) compareBytes() (next action, unsettled bool) {
	held, twin := contentOf(s.held), s.twin()
	alias := action{step: doAlias, missed: s.missedByETag(), again: s.named.Replay != nil}
	sizesKnown := twin.Size > 0 && s.held.Size > 0
	found, twinTried := s.hashes[twin.Content]
	twinHash := cmp.Or(twin.Hash, found)
	heldHash, heldTried := s.hashes[held]
	switch {
	case !twin.Stands():
		return action{}, false
	case twin.Knows(held.ETag):
		return alias, true
	case sizesKnown && twin.Size != s.held.Size:
		return action{}, false
	case twinHash == "":
		return hashOf(twin.Content), twin.Version != "" && !twinTried
	case !heldTried:
		return hashOf(held), true
	}
	return alias, heldHash == twinHash
}

// lacksHash reports whether the last load ended without a hash, which S3 can still give.
func (s situation) lacksHash() bool {
	held := contentOf(s.held)
	_, tried := s.hashes[held]
	return s.keepsVersions && s.last.Stands() && s.last.Hash == "" && s.isLoadOf(s.last, held) && !tried
}

func hashOf(content ledger.Content) action { return action{step: doHash, content: content} }

// toRecall names the contents whose loads the decision may need, other than the last.
func (s situation) toRecall() (contents []ledger.Content) {
	if !s.keepsVersions || s.last.Generation == 0 || !s.needsStore() {
		return nil
	}
	if s.refusal != nil && s.namesContentToKeep() {
		contents = append(contents, s.namedContent())
	}
	if s.refusal == nil && s.overwritten() {
		contents = append(contents, ledger.Content{ETag: s.named.ETag})
	}
	if s.refusal == nil && (s.held.Version != "" || s.holdsNullAmongVersions()) {
		contents = append(contents, contentOf(s.held))
	}
	return slices.DeleteFunc(contents, func(content ledger.Content) bool { return s.isLoadOf(s.last, content) })
}

func (s situation) loadOf(content ledger.Content) ledger.Load {
	if s.isLoadOf(s.last, content) {
		return s.last
	}
	return s.recalled[content]
}

func (r request) namedContent() ledger.Content {
	return ledger.Content{ETag: r.named.ETag, Version: r.named.Version}
}

func (r request) namesContentToKeep() bool {
	return r.keepsVersions && r.namedContent() != ledger.Content{}
}
