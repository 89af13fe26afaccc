package undo

const HookDelay = hookDelay

func (s Store) IsUnfinished(id string) bool { return s.isUnfinished(id) }
