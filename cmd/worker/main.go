// Command worker turns files that land in S3 into Arrow batches on JetStream.
package main

import "arrowfeed/internal/cli/program"

type cli struct {
	Run      runCommand      `cmd:"" help:"Run the service."`
	Dev      devCommand      `cmd:"" help:"Run the service over a folder, with nothing else installed."`
	Parse    parseCommand    `cmd:"" help:"Parse one file offline."`
	Preview  previewCommand  `cmd:"" help:"Show how the start of a file is read, and why."`
	Read     readCommand     `cmd:"" help:"Print the rows of finished loads."`
	Cursors  cursorsCommand  `cmd:"" help:"List the cursors with their lag, or reset or delete one."`
	Sync     syncCommand     `cmd:"" help:"Keep a PostgreSQL or Iceberg table equal to a feed."`
	Status   statusCommand   `cmd:"" help:"Show what has happened to each feed, or to one object."`
	Replay   replayCommand   `cmd:"" help:"Load dead letters or other objects again."`
	Verify   verifyCommand   `cmd:"" help:"Name the loads whose rows are missing from the stream, and load them again."`
	Forget   forgetCommand   `cmd:"" help:"Erase objects from the stream, the ledger, the dead letters and synced tables."`
	Backfill backfillCommand `cmd:"" help:"Queue the objects under a prefix that have not been loaded."`
	Schema   schemaCommand   `cmd:"" help:"Show or reset a feed's schema."`
	Check    checkCommand    `cmd:"" help:"Check a configuration."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	program.Main("worker", "Turns files that land in S3 into typed Arrow batches on NATS JetStream.", &cli{})
}
