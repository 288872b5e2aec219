/// Sui's module, with the native that reads events back made public.
module sui::event;

public native fun emit<T: copy + drop>(event: T);

public native fun events_by_type<T: copy + drop>(): vector<u8>;
