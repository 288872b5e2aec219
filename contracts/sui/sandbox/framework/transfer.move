/// Sui's interface over the same natives, noting each object in the journal first.
module sui::transfer;

use sui::journal;

public fun transfer<T: key>(object: T, recipient: address) {
    journal::owned(&object, recipient);
    transfer_impl(object, recipient)
}

public fun share_object<T: key>(object: T) {
    journal::shared(&object);
    share_object_impl(object)
}

public fun freeze_object<T: key>(object: T) {
    journal::frozen(&object);
    freeze_object_impl(object)
}

public fun public_transfer<T: key + store>(object: T, recipient: address) {
    transfer(object, recipient)
}

public fun public_share_object<T: key + store>(object: T) { share_object(object) }

public fun public_freeze_object<T: key + store>(object: T) { freeze_object(object) }

native fun transfer_impl<T: key>(object: T, recipient: address);
native fun share_object_impl<T: key>(object: T);
native fun freeze_object_impl<T: key>(object: T);
