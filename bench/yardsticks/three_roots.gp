\\ The floor of a sum of three roots, at 38 digits and with no error bound, up to the variable ARGUMENT.
default(realprecision, 38);
last = eval(getenv("ARGUMENT"));
a = 1; b = sqrt(2);
for(n = 1, last, my(c = sqrt(n + 2)); if(floor(a + b + c) != sqrtint(9*n + 8), quit(1)); a = b; b = c);
quit(0);
