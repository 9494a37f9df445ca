package ledger

// Lineage sums up a load together with those that it continues.
type Lineage struct{}
