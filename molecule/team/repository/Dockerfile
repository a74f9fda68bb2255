FROM astrocrpublic.azurecr.io/runtime:3.1-1
