package ledger

// Lineage sums up a load together with those that it continues, so that the next growth need not read them.
type Lineage struct {
	// Values and Types are the digest.Sum of all the file's rows.
	Values string `json:"values"`
	Types  string `json:"types,omitempty"`
	// FirstSubject is that of the load with the file's first row, which is the first to expire.
	FirstSubject string `json:"first_subject"`
}
