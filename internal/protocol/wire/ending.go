package wire

// ArchiveRequest is the body that our runner takes with an archive. The hosted service takes none.
type ArchiveRequest struct {
	// Force gives up a teardown that fails or hangs.
	Force bool `json:"blaise_force,omitempty"`
}
