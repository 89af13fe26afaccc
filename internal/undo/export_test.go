package undo

const HookDelay = hookDelay
