package abi

// The members of sanitize::Space that the compiler knows.
const (
	SpaceGlobal = iota
	SpaceConstant
	SpaceShared
	SpaceDynamicShared
	SpacePrivate
	SpaceArgument
)

// The members of sanitize::Action.
const (
	ActionRead = iota
	ActionWrite
	ActionUpdate
)

// The members of sanitize::Strength.
const (
	StrengthPlain = iota
	StrengthVolatile
	StrengthAtomic
)

// The members of sanitize::SiteFlags.
const (
	SiteAcquires = 1 << iota
	SiteMayBeUndefined
	SiteOncePerPhase
)

// CheckSiteSize is the size of a sanitize::Site.
const CheckSiteSize = 96
