module sui::transfer;

public native fun public_transfer<T: key + store>(object: T, recipient: address);
public native fun share_object<T: key>(object: T);
public native fun freeze_object<T: key>(object: T);
public native fun public_freeze_object<T: key + store>(object: T);
