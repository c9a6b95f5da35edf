/* Programs include this and use nothing of it. The DPA's system calls are not public. */
