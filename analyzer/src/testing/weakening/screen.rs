use hooks_languages::Source;
pub(super) fn is_harmless(old: &Source, new: &Source) -> bool { old.code() == new.code() }
